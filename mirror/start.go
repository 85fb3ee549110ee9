package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A start is an address as the user gave it.
type start struct {
	address string
	plain   string // the same over http, if no scheme was given
	user    *url.Userinfo
}

var (
	hasScheme = regexp.MustCompile(`^[a-zA-Z][\w+.-]*://|^(?i:mailto|javascript|data|about|file):`)
	userInfo  = regexp.MustCompile(`//[^/?#]*@`)
)

func parseStarts(given []string) ([]start, error) {
	starts := make([]start, len(given))
	for i, text := range given {
		s := &starts[i]
		if text = strings.TrimSpace(text); !hasScheme.MatchString(text) && !strings.HasPrefix(text, ".") && !strings.HasPrefix(text, "/") {
			s.plain, _ = weburl.Parse("http://" + text)
			text = "https://" + text
		}
		var ok bool
		if s.address, ok = weburl.Parse(text); !ok {
			return nil, usagef("%q is not a web address: give one like https://example.com/docs/", weburl.WithoutUser(given[i]))
		}
		s.user = userOf(text)
	}
	return starts, nil
}

// userOf returns the name and password in an address, or nil.
func userOf(address string) *url.Userinfo {
	at := userInfo.FindStringIndex(address)
	if at == nil || at[0] != strings.Index(address, "/") {
		return nil
	}
	name, password, _ := strings.Cut(address[at[0]+2:at[1]-1], ":")
	return url.UserPassword(weburl.Unescape(name), weburl.Unescape(password))
}

// StartAddress returns the address at which a run would start: one typed without a scheme is https, unless only http connects.
func StartAddress(ctx context.Context, typed string) (string, error) {
	starts, err := parseStarts([]string{typed})
	if err != nil {
		return "", err
	}
	network, err := Options{}.networkOptions(starts)
	if err != nil {
		return "", err
	}
	return chooseSchemes(ctx, starts, network)[0], nil
}

// FolderFor returns the folder that a start address is copied into by default, or why it is no start address.
func FolderFor(address string) (string, error) {
	starts, err := parseStarts([]string{address})
	if err != nil {
		return "", err
	}
	return starts[0].folderName(), nil
}

func (s start) host() string { return weburl.Split(s.address).Host }

func (s start) folderName() string {
	return strings.NewReplacer(":", "_", "[", "", "]", "").Replace(strings.Trim(s.host(), "."))
}

// chooseSchemes returns the addresses to use: https for a bare one, unless only http connects.
func chooseSchemes(ctx context.Context, starts []start, network fetch.Options) []string {
	addresses := make([]string, len(starts))
	secure := map[string]bool{}
	for i, s := range starts {
		if _, known := secure[s.host()]; s.plain != "" && !known {
			network.Starts = []string{s.address}
			probe := fetch.New(network)
			secure[s.host()] = probe.Answers(ctx, weburl.Split(s.address).Origin()+"/robots.txt")
			probe.Close()
		}
		if addresses[i] = s.address; s.plain != "" && !secure[s.host()] {
			addresses[i] = s.plain
		}
	}
	return addresses
}

// start begins or resumes a run. One that gets no start page leaves the store as it was, so that a finished copy stays finished.
func (j *job) start(ctx context.Context) error {
	before, ledger := j.state, undoLedger{j.crawler.Ledger, map[string]*capture.Response{}}
	j.crawler.Ledger = ledger
	err := j.begin(ctx)
	j.crawler.Ledger = ledger.Ledger
	if err != nil && ledger.undo(context.WithoutCancel(ctx)) == nil {
		_ = j.store.PutSetting(stateSetting, before) // if it fails, the run only counts as unfinished
	}
	return err
}

// An undoLedger remembers the answers that it replaces. It is not safe for concurrent use.
type undoLedger struct {
	capture.Ledger
	replaced map[string]*capture.Response
}

func (l undoLedger) PutResponse(ctx context.Context, key string, response *capture.Response) error {
	if _, known := l.replaced[key]; !known {
		entry, err := l.Entry(ctx, key)
		if err != nil {
			return err
		}
		l.replaced[key] = entry.Response
	}
	return l.Ledger.PutResponse(ctx, key, response)
}

func (l undoLedger) undo(ctx context.Context) (err error) {
	for key, response := range l.replaced {
		err = errors.Join(err, l.Ledger.PutResponse(ctx, key, response))
	}
	return err
}

// begin numbers the pass, and fetches the start pages, whose redirects decide the scope.
func (j *job) begin(ctx context.Context) error {
	j.report.Resumed, j.report.Updated = j.state.Run > 0 && !j.state.Finished, j.state.Finished || j.state.Run > 1
	if len(j.steering.Marks) > 0 && j.state.Run > 0 { // amending is one more pass of the same run
		j.report.Updated = false
	} else if j.state.Run == 0 || j.state.Finished {
		j.state.Run++
	}
	j.state.Pass++
	j.state.Finished, j.crawler.Epoch, j.report.URLs = false, j.state.Epoch, j.starts
	if home := j.copy.Layout.Homes; len(home) > 0 && !slices.ContainsFunc(j.starts, func(address string) bool {
		return slices.Contains(home, weburl.Split(address).Host)
	}) {
		return usagef("%s holds a copy of %s: choose another folder for %s", j.report.Output, home[0], j.starts[0])
	}
	j.state.URLs = j.starts
	if err := j.store.PutSetting(stateSetting, j.state); err != nil {
		return err
	}
	var failures []error
	for i, address := range j.starts {
		end, err := j.crawler.Start(ctx, address)
		if _, failed := errors.AsType[*capture.Failure](err); failed && ctx.Err() == nil {
			failures = append(failures, err)
			continue
		} else if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if len(failures) == i {
			j.copy.Start = weburl.Key(address)
			for _, host := range []string{weburl.Split(end).Host, weburl.Split(address).Host} {
				if !slices.Contains(j.copy.Layout.Homes, host) {
					j.copy.Layout.Homes = append(j.copy.Layout.Homes, host)
				}
			}
		}
		if strings.TrimSuffix(weburl.Key(end), "/") != strings.TrimSuffix(weburl.Key(address), "/") {
			j.report.notice("%s redirects to %s, so %s%s is copied too.", address, end, weburl.Split(end).Origin(), capture.FolderOf(end))
		}
	}
	if len(failures) == len(j.starts) {
		return fmt.Errorf("cannot copy %w", errors.Join(failures[:min(len(failures), 5)]...))
	}
	if !j.options.DryRun {
		j.discard = ""
	}
	if j.crawler.Explore == capture.ExploreGently && j.browser != nil {
		j.report.notice("You gave credentials, so pages were scrolled and hovered but nothing was clicked. --explore allows clicking.")
	}
	return nil
}
