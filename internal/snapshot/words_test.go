package snapshot

import (
	"testing"

	"github.com/sitekeep/sitekeep/internal/photo"
)

func TestAnEditShowsTheWordsThatDiffer(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"The club is open to all at 9, daily", "The club is open to all at 10, daily", "…to all at 10, daily"},
		{"我们的俱乐部每天九点开门欢迎大家", "我们的俱乐部每天十点开门欢迎大家", "…部每天十点开门…"},
	} {
		if got := editOf(photo.Block{Text: c.before}, photo.Block{Text: c.after}).After; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
