package snapshot

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// storyFrame is the page of a Storybook build that shows one story.
const storyFrame = "iframe.html"

// A story is an entry of a Storybook's index.json.
type story struct{ ID, Type, Title, Name string }

// storiesIn returns the stories of a folder, or none if it is no Storybook build.
func storiesIn(dir string) (stories []story) {
	var index struct{ Entries map[string]story }
	content, _ := os.ReadFile(filepath.Join(dir, "index.json"))
	if _, err := os.Stat(filepath.Join(dir, storyFrame)); err != nil || json.Unmarshal(content, &index) != nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(index.Entries)) {
		if entry := index.Entries[id]; entry.Type == "story" {
			stories = append(stories, entry)
		}
	}
	return stories
}

func (p *Photographer) storyJobs(screen browser.Screen) (jobs []job) {
	for _, s := range p.Stories {
		address, _ := weburl.Resolve(p.Start, storyFrame+"?id="+url.QueryEscape(s.ID)+"&viewMode=story")
		j := p.jobFor(store.Page{Key: weburl.Key(address), URL: address}, screen)
		j.picture.File = fileName(weburl.Split(p.Start).Origin()+"/story--"+strings.ToLower(s.ID), p.Homes, screen)
		j.picture.Title = s.Title + ": " + s.Name
		// Storybook gives the body this class once the story is there, and another if it has thrown.
		j.pose.WaitFor, j.pose.ContentOnly = cmp.Or(p.Pose.WaitFor, "body.sb-show-main"), true
		jobs = append(jobs, j)
	}
	return jobs
}
