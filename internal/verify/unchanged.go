package verify

import (
	"context"
	"fmt"

	"github.com/sitekeep/sitekeep/internal/version"
)

const lastPassSetting = "last-pass"

// A lastPass is a check that found no problem, and what it was made on.
type lastPass struct {
	Subject string
	Result  *Result
}

// RunUnlessPassed is [Checker.Run], unless this program has already passed the very same files in the same way.
func (c *Checker) RunUnlessPassed(ctx context.Context) (*Result, error) {
	tree, err := c.Store.TreeDigest()
	if err != nil {
		return nil, err
	}
	subject := fmt.Sprintln(tree, version.Build(), c.All, c.Browser != nil)
	var last lastPass
	if err := c.Store.Setting(lastPassSetting, &last); err != nil || last.Subject == subject {
		return last.Result, err
	}
	result, err := c.Run(ctx)
	if err != nil || tree == "" || len(result.Problems)+len(result.Lacked) > 0 || result.NoBrowser != nil {
		return result, err
	}
	return result, c.Store.PutSetting(lastPassSetting, lastPass{subject, result})
}
