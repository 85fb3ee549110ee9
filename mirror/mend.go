package mirror

import (
	"context"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
)

// mostMendings is how often a copy is mended. A script that was lacking may ask for its data, and that for a picture.
const mostMendings = 3

// writeAndVerify writes and checks the copy. While the site is at hand, it fetches what the copy turns out to lack.
func writeAndVerify(
	ctx context.Context,
	s *session.Session,
	captured session.Result,
	reader *browser.Browser,
) (w written, v verified, err error) {
	mayMend := captured.Stopped == "" && captured.Cause != store.ByRecording
	config := s.Config
	for round := 0; ; round++ {
		earlier := w
		// What has been captured is written whatever happens to ctx.
		if w, err = writeCaptured(context.WithoutCancel(ctx), s.Store, config, captured, s.Teller); err != nil {
			return w, v, err
		}
		if round > 0 {
			w.pruned, w.notices = earlier.pruned, earlier.notices
			w.took += earlier.took
			if v.HasPassed() && v.rewritten == nil {
				return w, v, nil
			}
		}
		took := v.took
		v, err = verifyCopy(ctx, s.Store, reader, verifying(config, captured.Stopped), s.Teller)
		v.took += took
		if err != nil || !mayMend || v.Result == nil || len(v.Lacked) == 0 || round == mostMendings {
			return w, v, err
		}
		if err := s.Mend(ctx, captured, v.Lacked); err != nil && ctx.Err() == nil {
			return w, v, err
		}
		config.Prune = false // that has been done
	}
}
