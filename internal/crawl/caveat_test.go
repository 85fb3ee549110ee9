package crawl

import "testing"

func TestNotesOfTheFirstReleaseAreUnderstood(t *testing.T) {
	for note, want := range map[string]Caveat{
		"copied without the browser, so what its scripts load may be missing: it hung": {NotRendered, "", "it hung"},
		"exploring stopped after 500 actions (--max-actions raises that)":              {OutOfActions, "", "500"},
		"exploring stopped after 1m0s (--page-timeout raises that)":                    {OutOfTime, "", "1m0s"},
		`did not use "Log out": it looks like signing out`:                             {NotUsed, "Log out", "it looks like signing out"},
		"not sent, since it could change something: POST http://a.test/vote":           {Withheld, "POST http://a.test/vote", ""},
		"it opens more than 40 popups; the rest were loaded without their opener":      {PopupsOrphaned, "", "40"},
		"a loader's own words": {Other, "", "a loader's own words"},
	} {
		if got := (Visit{Notes: []string{note}}).AllCaveats(); len(got) != 1 || got[0] != want {
			t.Errorf("%q is read as %+v, want %+v", note, got, want)
		}
	}
}
