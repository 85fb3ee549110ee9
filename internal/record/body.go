package record

import (
	"context"
	"errors"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/secret"
)

// maxHeld is the most of a body that is held in memory. The browser could not be given more at once.
const maxHeld = 32 << 20

// A heldBody is a spool that keeps a body off the disk until its secrets are known.
// Beyond maxHeld it goes to the store, without those that are known by then.
type heldBody struct {
	secrets  *secret.Set
	memory   []byte
	overflow crawl.Spool // nil for a body that is not to be stored
	spilled  int64
}

func (b *heldBody) Write(chunk []byte) (int, error) {
	b.memory = append(b.memory, chunk...)
	if len(b.memory) <= maxHeld {
		return len(chunk), nil
	}
	if b.overflow == nil {
		return 0, errors.New("it is too large to pass on without storing it")
	}
	return len(chunk), b.spill()
}

func (b *heldBody) spill() error {
	n, err := b.overflow.Write(b.secrets.HideBody(b.memory))
	b.memory, b.spilled = b.memory[:0], b.spilled+int64(n)
	return err
}

func (b *heldBody) Partial() (int64, string) { return b.spilled + int64(len(b.memory)), "" }

func (b *heldBody) Restart(string) error {
	b.memory, b.spilled = nil, 0
	if b.overflow == nil {
		return nil
	}
	return b.overflow.Restart("")
}

func (b *heldBody) Commit(ctx context.Context) (string, int64, error) {
	if err := b.spill(); err != nil {
		return "", 0, err
	}
	return b.overflow.Commit(ctx)
}

func (b *heldBody) Close() error { return nil }
