package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// A sample has this many trials, and one more for each few that there are, so that it takes about a third of a run.
	leastTrials   = 16
	edgesPerTrial = 12
	maxTrials     = 300
	// maxSteps leaves out of a sample the end of a long slide show, whose beginning tries the same.
	maxSteps = 6
)

// trialsOf returns a trial for each edge of a page's graph that brought anything to compare, and one more for each
// route's reload.
func (c *Checker) trialsOf(r *crawl.Rendering) (trials []Trial, err error) {
	var graph crawl.Graph
	encoded, err := crawl.ReadBody(context.Background(), c.Store, r.Graph)
	if err := cmp.Or(err, json.Unmarshal(encoded, &graph)); err != nil {
		return nil, err
	}
	leaves := map[crawl.Control]bool{}
	for _, edge := range graph.Edges {
		leaves[edge.Control] = edge.To != "" && !edge.Route
	}
	for i, edge := range graph.Edges {
		// Exploring stays on its page after a link. A reader does not, so a link is no step on the way to anything.
		steps := graph.Path(i)
		steps = slices.DeleteFunc(steps[:len(steps)-1], func(c crawl.Control) bool { return leaves[c] })
		steps = append(steps, edge.Control)
		if len(edge.Requests)+len(edge.Words)+len(edge.Pictures) > 0 || edge.To != "" || edge.Recorded {
			trials = append(trials, Trial{Steps: steps, edge: edge})
		}
		if isRoute := edge.Route || edge.Control.Gesture == crawl.GestureRoute; isRoute && len(edge.Words) > 0 {
			trials = append(trials, Trial{Steps: steps, edge: edge, Reloads: true})
		}
	}
	return trials, nil
}

// class is shared by the trials that put the same demands on a copy.
type class struct {
	kind                 string
	asks, leads, reloads bool
}

func (t Trial) class() class {
	kind := t.edge.Control.Kind
	if t.edge.Route { // it is the same router behind every link
		kind = crawl.GestureRoute
	}
	return class{kind, len(t.edge.Requests) > 0, t.edge.To != "", t.Reloads}
}

// isDoubtful reports whether it may not bring the same on the site either, and shows little if it does.
func (t Trial) isDoubtful() bool {
	return t.edge.Drifted && len(t.Steps) > 1 && (len(t.edge.Requests) == 0 || t.edge.Route)
}

// worth puts first what a copy is likeliest to get wrong: requests, navigation and routes.
func (t Trial) worth() int {
	worth := 0
	for _, has := range []bool{len(t.edge.Requests) > 0, t.edge.To != "" || t.Reloads, len(t.edge.Words) > 0} {
		worth *= 2
		if has {
			worth++
		}
	}
	return worth
}

// sampleTrials leaves the pages a sample of their trials,
// taken from each class in turn, and all that a person recorded.
func (c *Checker) sampleTrials(pages []Page, total int) {
	type pick struct {
		page, index, turn, worth, steps int
	}
	var picks []pick
	recorded := 0
	turns, gestures := map[class]int{}, map[class]int{}
	for p, page := range pages {
		for i, trial := range page.trials {
			if trial.edge.Recorded {
				picks = append(picks, pick{p, i, -1, 0, 0})
				recorded++
			}
			if len(trial.Steps) > maxSteps || trial.edge.Recorded || trial.isDoubtful() {
				continue
			}
			own, broad := trial.class(), trial.class()
			broad.kind = trial.edge.Control.Gesture
			turns[own]++
			if trial.edge.Route && turns[own] > 1+total/edgesPerTrial/edgesPerTrial { // each may need a load of its own
				continue
			}
			// Every gesture is tried, however many kinds of button there are.
			gestures[broad]++
			if gestures[broad] == 1 {
				picks = append(picks, pick{p, i, 0, trial.worth(), len(trial.Steps)})
			} else {
				picks = append(picks, pick{p, i, turns[own], trial.worth(), len(trial.Steps)})
			}
		}
	}
	slices.SortStableFunc(picks, func(a, b pick) int { return cmp.Or(a.turn-b.turn, b.worth-a.worth, a.steps-b.steps) })
	picks = picks[:min(len(picks), recorded+min(leastTrials+total/edgesPerTrial, maxTrials))]
	slices.SortFunc(picks, func(a, b pick) int { return cmp.Or(a.page-b.page, a.index-b.index) })
	chosen := make([][]Trial, len(pages))
	for _, p := range picks {
		chosen[p.page] = append(chosen[p.page], pages[p.page].trials[p.index])
	}
	for p := range pages {
		pages[p].trials = chosen[p]
	}
}
