package report

import (
	"cmp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/verify"
)

// Verification is what checking the copy found.
type Verification struct {
	Files      int `json:"files"`
	References int `json:"references"`
	// Opened and NotOpened count the scripted pages.
	Opened    int `json:"opened"`
	NotOpened int `json:"notOpened"`
	// Tried counts the actions that were repeated in the copy, of those that were recorded.
	Tried    int       `json:"tried"`
	Actions  int       `json:"actions"`
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is one thing that is wrong with a copy.
type Problem struct {
	// Kind is missing-file, would-not-open, failed-request, script-error, broken-picture, silent-worker, missing-text,
	// looks-different, unplayed-movie or failed-action.
	Kind string `json:"kind"`
	// Page is the file that shows the problem or asks for what is missing, if one is known.
	Page string `json:"page,omitempty"`
	// URL is that page's address, if it was opened.
	URL    string `json:"url,omitempty"`
	Detail string `json:"detail"`
	// Action is what failed, such as "Search", and Steps how to do it, a line for each.
	Action string `json:"action,omitempty"`
	Steps  string `json:"steps,omitempty"`
}

// symptoms say each kind of problem in a reader's words.
var symptoms = map[string]string{
	verify.MissingFile:    "A file is missing",
	verify.WouldNotOpen:   "Nothing opens",
	verify.FailedRequest:  "Something does not load",
	verify.ScriptError:    "A script stops with an error",
	verify.BrokenPicture:  "Pictures are missing",
	verify.UnplayedMovie:  "A Flash movie does not play",
	verify.LooksDifferent: "A page looks different",
	verify.MissingText:    "Text is missing",
	verify.SilentWorker:   "A script's work in the background never ends",
}

// Symptom says the problem in a reader's words.
func (p Problem) Symptom() string { return cmp.Or(symptoms[p.Kind], p.Action+" does not work") }

func (p Problem) item() Item {
	if p.Kind == verify.MissingFile {
		return Item{URL: p.Detail, From: p.Page}
	}
	if p.Steps != "" && p.Steps != p.Action { // a single click is said by the symptom
		return Item{URL: p.Page, Reason: strings.ReplaceAll(p.Steps, "\n", ", then ") + ": " + p.Detail}
	}
	return Item{URL: p.Page, Reason: p.Detail}
}

// ProblemOf describes what verification found.
func ProblemOf(p verify.Problem) Problem {
	problem := Problem{Kind: p.Kind, Page: p.Page, Detail: p.Detail}
	if p.Trial == nil {
		return problem
	}
	var steps []string
	for _, step := range p.Trial.Steps {
		problem.Action = describeControl(step)
		if step.IsTyping() {
			steps = append(steps, "Typing “"+step.Value+"”")
		} else {
			steps = append(steps, problem.Action)
		}
	}
	if p.Trial.Reloads {
		problem.Action = "Reloading a route"
		steps = append(steps, "Reloading")
	}
	problem.Steps = strings.Join(steps, "\n")
	return problem
}

// describeControl says in a reader's words what using a control is, as the subject of a sentence.
func describeControl(c crawl.Control) string {
	label := "a control"
	if c.Label != "" {
		label = "“" + c.Label + "”"
	}
	switch c.Gesture {
	case crawl.GestureType, crawl.GestureSubmit:
		return "Search"
	case crawl.GestureWait:
		return "Waiting"
	case crawl.GestureScroll:
		return "Scrolling"
	case crawl.GestureKey:
		return "The " + c.Value + " key"
	case crawl.GestureFollow:
		return "A link that a script made"
	case crawl.GestureChange:
		return "Choosing in " + label
	case crawl.GestureDrag:
		return "Dragging " + label
	case crawl.GestureHover, crawl.GestureUnhover, crawl.GestureFocus:
		return "Pointing at " + label
	}
	return "Clicking " + label
}

// AddVerification takes in what checking the copy found.
func (t *Tally) AddVerification(result *verify.Result) {
	v := &Verification{
		Files: result.Files, References: result.References, Opened: result.Opened, NotOpened: result.NotOpened,
		Tried: result.Tried, Actions: result.Actions,
	}
	t.Report.Verification = v
	addresses := map[string]string{}
	for _, page := range result.Failing {
		addresses[page.Path] = page.Key
	}
	for _, found := range result.Problems {
		problem := ProblemOf(found)
		problem.URL = addresses[found.Page]
		v.Problems = append(v.Problems, problem)
		t.Findings.Add(Fault, problem.Symptom(), problem.item())
	}
	for _, name := range result.NeedServe {
		t.Findings.Add(NeedServe, "", Item{URL: name})
	}
	t.addEdited(result.Edited)
	if result.WithoutGraph > 0 {
		const format = "%s had no record of actions, so only loading was checked there. An update records them."
		t.Notice(format, Count(result.WithoutGraph, "page"))
	}
	if result.NoBrowser != nil {
		t.Findings.Add(Unopened, "", Item{Reason: result.NoBrowser.Error()})
	}
}
