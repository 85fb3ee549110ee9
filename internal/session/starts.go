package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// ErrRefused is what an error wraps when a start address was answered with 401 or 403.
var ErrRefused = errors.New("the site refused")

type refusal struct{ error }

func (refusal) Is(target error) bool { return target == ErrRefused }
func (r refusal) Unwrap() error      { return r.error }

// startPages is where the start addresses lead, which decides the scope.
type startPages struct {
	// start is the key of the first start address that answered.
	start        string
	roots, homes []string
	// ends are where the start addresses that answered lead.
	ends    []string
	notices notices
}

// resolveStarts fetches the start pages. It fails only if all of them do. homes are the hosts that the copy has had.
func resolveStarts(
	ctx context.Context,
	policy crawl.Policy,
	parts crawl.Parts,
	addresses, homes []string,
) (startPages, error) {
	found := startPages{homes: slices.Clone(homes)}
	var failures []error
	for _, address := range addresses {
		resolved, err := capture.Resolve(ctx, policy, parts, address)
		found.roots = append(found.roots, resolved.Roots...)
		if _, failed := errors.AsType[*crawl.Failure](err); failed && ctx.Err() == nil {
			failures = append(failures, markRefusal(ctx, parts.Ledger, resolved.End, err))
			continue
		} else if err != nil {
			return found, cmp.Or(context.Cause(ctx), err)
		}
		found.add(resolved)
	}
	if len(failures) == len(addresses) {
		return found, fmt.Errorf("cannot copy %w", errors.Join(failures[:min(len(failures), 5)]...))
	}
	// A page that the server has only under www lies among the others. An older copy keeps the places that it has.
	other := weburl.OtherSpelling(found.homes[0])
	isOtherSite := slices.ContainsFunc(found.ends, func(end string) bool { return weburl.Split(end).Host == other })
	if len(homes) == 0 && other != "" && !isOtherSite && !slices.Contains(found.homes, other) {
		found.homes = append(found.homes, other)
	}
	return found, nil
}

func (found *startPages) add(r capture.Resolved) {
	found.ends = append(found.ends, r.End)
	if found.start == "" {
		found.start = weburl.Key(r.Address)
		for _, host := range []string{weburl.Split(r.End).Host, weburl.Split(r.Address).Host} {
			if !slices.Contains(found.homes, host) {
				found.homes = append(found.homes, host)
			}
		}
	}
	folderOf := func(address string) string {
		return weburl.Split(weburl.Key(address)).Origin() + crawl.FolderOf(address)
	}
	if !strings.HasPrefix(weburl.Key(r.End)+"/", folderOf(r.Address)) {
		found.notices.add("%s redirects to %s, so %s is copied too.", r.Address, r.End, folderOf(r.End))
	}
}

func markRefusal(ctx context.Context, ledger crawl.Ledger, address string, failure error) error {
	entry, err := ledger.Entry(ctx, weburl.Key(address))
	if err != nil {
		return errors.Join(failure, err)
	}
	if r := entry.Response; r.IsRefusal() || r != nil && r.Status == http.StatusUnauthorized {
		return refusal{failure}
	}
	return failure
}

// StartAddress returns the address at which a run would start:
// one typed without a scheme is https, unless only http connects.
func StartAddress(ctx context.Context, typed string) (string, error) {
	starts, err := config.ParseStarts([]string{typed})
	if err != nil {
		return "", err
	}
	network, err := accessOf(config.Config{}, starts)
	if err != nil {
		return "", err
	}
	return chooseSchemes(ctx, starts, network)[0], nil
}

// chooseSchemes returns the addresses to use: https for a bare one, unless only http connects.
func chooseSchemes(ctx context.Context, starts []config.Start, network fetch.Options) []string {
	addresses := make([]string, len(starts))
	secure := map[string]bool{}
	for i, s := range starts {
		if _, known := secure[s.Host()]; s.Plain != "" && !known {
			network.Starts = []string{s.Address}
			probe := fetch.New(network)
			secure[s.Host()] = probe.Answers(ctx, weburl.Split(s.Address).Origin()+"/robots.txt")
			probe.Close()
		}
		addresses[i] = s.Address
		if s.Plain != "" && !secure[s.Host()] {
			addresses[i] = s.Plain
		}
	}
	return addresses
}
