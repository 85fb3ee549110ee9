package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Version is the copy as one run left it.
//
// The ledger itself is the current version. The rows of every other one are frozen, and so are those of the current
// one while a change is under way. All versions share the bodies.
type Version struct {
	Number int `json:"number"`
	// Parent is the version that the run began from, or 0.
	Parent int       `json:"parent,omitempty"`
	Cause  Cause     `json:"cause"`
	Time   time.Time `json:"time"`
	// New, Changed and Gone count the addresses in which it differs from its parent.
	New     int `json:"new"`
	Changed int `json:"changed"`
	Gone    int `json:"gone"`
}

// Cause names the kind of run that changes a copy. Ledgers store the values, so they never change.
type Cause string

// The causes.
const (
	ByCopy      Cause = "copy"
	ByResume    Cause = "resume"
	ByUpdate    Cause = "update"
	ByMarks     Cause = "marks"
	ByRecording Cause = "recording"
	ByRebuild   Cause = "rebuild"
	ByPruning   Cause = "prune"
	ByRestore   Cause = "restore"
	ByUndo      Cause = "undo"
)

// Head says where a copy stands in its history.
type Head struct {
	// Number is that of the current version, or 0 before the first run has ended.
	Number int
	// UnderWay names the change that has begun and not ended, if there is one.
	UnderWay Cause

	fingerprint string // from when that change began
}

// ErrNoSuchVersion is what errors wrap for a number that no version has.
var ErrNoSuchVersion = errors.New("no such version")

// Head returns where the copy stands.
func (s *Store) Head() (head Head, err error) {
	err = s.read("SELECT number, under_way, fingerprint FROM head", nil, func(rows *sql.Rows) error {
		return rows.Scan(&head.Number, &head.UnderWay, &head.fingerprint)
	})
	return head, err
}

func (s *Store) putHead(head Head) error {
	const update = "UPDATE head SET number = ?, under_way = ?, fingerprint = ?"
	return s.write(update, head.Number, string(head.UnderWay), head.fingerprint)
}

// Versions returns every version, the oldest first.
func (s *Store) Versions() (versions []Version, err error) {
	const query = "SELECT number, parent, cause, time, new, changed, gone FROM versions ORDER BY number"
	err = s.read(query, nil, func(rows *sql.Rows) error {
		var v Version
		var seconds int64
		err := rows.Scan(&v.Number, &v.Parent, &v.Cause, &seconds, &v.New, &v.Changed, &v.Gone)
		v.Time = time.Unix(seconds, 0)
		versions = append(versions, v)
		return err
	})
	return versions, err
}

// Version returns the version with a number.
func (s *Store) Version(number int) (Version, error) {
	versions, err := s.Versions()
	if err != nil {
		return Version{}, err
	}
	i := slices.IndexFunc(versions, func(v Version) bool { return v.Number == number })
	if i < 0 {
		return Version{}, fmt.Errorf("%w as %d in %s: `sitekeep history` lists them", ErrNoSuchVersion, number, s.dir)
	}
	return versions[i], nil
}

// BeginChange freezes the current version, so that the ledger may change. A change that was cut off just goes on.
// Before there is a version, the rows are frozen under the number 0: what a killed run got is worth guarding too.
func (s *Store) BeginChange(cause Cause) error {
	return s.atomically(func() error {
		head, err := s.Head()
		if err != nil || head.UnderWay != "" && head.Number > 0 {
			return err
		}
		if head.fingerprint, err = s.fingerprint(); err != nil {
			return err
		}
		if err := s.write("DELETE FROM frozen WHERE version = 0"); err != nil {
			return err
		}
		if err := s.freeze(head.Number, ""); err != nil {
			return err
		}
		head.UnderWay = cause
		return s.putHead(head)
	})
}

// Abandon puts the ledger back as it was when a change began, and ends that change. No file may have been written.
func (s *Store) Abandon() error {
	return s.atomically(func() error {
		head, err := s.Head()
		if err != nil {
			return err
		}
		if err := s.Load(head.Number); err != nil {
			return err
		}
		return s.settleAt(head.Number)
	})
}

// EndChange makes the ledger a new version, unless the copy is just as it was when the change began.
func (s *Store) EndChange(cause Cause) error {
	return s.atomically(func() error {
		head, err := s.Head()
		if err != nil {
			return err
		}
		v, err := s.countChanges(head.Number, Live)
		if err != nil {
			return err
		}
		fingerprint, err := s.fingerprint()
		if err != nil {
			return err
		}
		if head.Number > 0 && v.New+v.Changed+v.Gone == 0 && fingerprint == head.fingerprint {
			return s.settleAt(head.Number)
		}
		if err := s.keepBodiesOf(head.Number); err != nil {
			return err
		}
		v.Parent = head.Number
		v.Cause = cause
		v.Time = time.Now()
		number, err := s.addVersion(v)
		if err != nil {
			return err
		}
		return s.settleAt(number)
	})
}

// GoBack puts the ledger back to a version, which becomes the current one. The files on disk are then still to be
// written, so a change is under way until [Store.Settle]. One must be under way before, too.
func (s *Store) GoBack(number int) error {
	return s.atomically(func() error {
		head, err := s.Head()
		if err != nil {
			return err
		}
		if number != head.Number {
			if err := s.keepBodiesOf(head.Number); err != nil {
				return err
			}
		}
		if err := s.Load(number); err != nil {
			return err
		}
		return s.putHead(Head{Number: number, UnderWay: ByUndo})
	})
}

// Settle ends a change that has left the ledger and the files at the current version.
func (s *Store) Settle() error {
	return s.atomically(func() error {
		head, err := s.Head()
		if err != nil {
			return err
		}
		return s.settleAt(head.Number)
	})
}

func (s *Store) settleAt(number int) error {
	if err := s.write("DELETE FROM frozen WHERE version IN (0, ?)", number); err != nil {
		return err
	}
	return s.putHead(Head{Number: number})
}

func (s *Store) addVersion(v Version) (number int, err error) {
	const insert = "INSERT INTO versions (parent, cause, time, new, changed, gone) VALUES (?, ?, ?, ?, ?, ?)"
	if err := s.write(insert, v.Parent, string(v.Cause), v.Time.Unix(), v.New, v.Changed, v.Gone); err != nil {
		return 0, err
	}
	err = s.read("SELECT max(number) FROM versions", nil, func(rows *sql.Rows) error { return rows.Scan(&number) })
	return number, err
}

// fingerprint hashes the files of the copy, and what the user has decided about it. It shows a change that the
// entries do not, such as other file names.
func (s *Store) fingerprint() (string, error) {
	const query = `SELECT path, digest FROM files UNION ALL
		SELECT name, value FROM settings WHERE name IN ('marks', 'recording') AND value NOT IN ('null', '[]')
		ORDER BY 1`
	sum := sha256.New()
	err := s.read(query, nil, func(rows *sql.Rows) error {
		var name, content string
		err := rows.Scan(&name, &content)
		fmt.Fprintln(sum, name, content)
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Forget drops some versions other than the current one. The bodies that only they had stay until [Store.Sweep].
func (s *Store) Forget(numbers []int) error {
	return s.atomically(func() error {
		for _, number := range numbers {
			const adopt = "UPDATE versions SET parent = (SELECT parent FROM versions WHERE number = ?1) " +
				"WHERE parent = ?1"
			err := errors.Join(
				s.write(adopt, number),
				s.write("DELETE FROM versions WHERE number = ?", number),
				s.write("DELETE FROM frozen WHERE version = ?", number))
			if err != nil {
				return err
			}
		}
		left, err := s.Versions()
		if err != nil {
			return err
		}
		if err := s.write("DELETE FROM kept_bodies"); err != nil {
			return err
		}
		for _, v := range left {
			if err := s.keepBodiesOf(v.Number); err != nil {
				return err
			}
		}
		return nil
	})
}
