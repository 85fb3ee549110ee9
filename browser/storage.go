package browser

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/domstorage"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A StorageRecorder is a [Recorder] that is also told what pages keep in "localStorage" and "sessionStorage".
type StorageRecorder interface {
	Stored(origin, area, key, value string)
	// Removed has no key if the whole area was cleared.
	Removed(origin, area, key string)
}

func watchStorage(message *cdproto.Message, recorder StorageRecorder) {
	on(message, domstorage.DomStorageItemAdded, func(e *domstorage.EventDomStorageItemAdded) {
		recorder.Stored(originOf(e.StorageID), areaOf(e.StorageID), e.Key, e.NewValue)
	})
	on(message, domstorage.DomStorageItemUpdated, func(e *domstorage.EventDomStorageItemUpdated) {
		recorder.Stored(originOf(e.StorageID), areaOf(e.StorageID), e.Key, e.NewValue)
	})
	on(message, domstorage.DomStorageItemRemoved, func(e *domstorage.EventDomStorageItemRemoved) {
		recorder.Removed(originOf(e.StorageID), areaOf(e.StorageID), e.Key)
	})
	on(message, domstorage.DomStorageItemsCleared, func(e *domstorage.EventDomStorageItemsCleared) {
		recorder.Removed(originOf(e.StorageID), areaOf(e.StorageID), "")
	})
}

func originOf(id *domstorage.StorageID) string {
	if id.SecurityOrigin != "" {
		return strings.TrimSuffix(id.SecurityOrigin, "/")
	}
	return weburl.Split(string(id.StorageKey)).Origin()
}

func areaOf(id *domstorage.StorageID) string {
	if id.IsLocalStorage {
		return "localStorage"
	}
	return "sessionStorage"
}

// Resume has pages find a session's items in their storage. Call it before the first page is loaded.
func (b *Browser) Resume(session crawl.Session) {
	if len(session.Storage) == 0 {
		return
	}
	items, _ := json.Marshal(session.Storage) // strings always can be
	b.options.sessionScript = fmt.Sprintf("{const SESSION_STORAGE = %s; %s}", items, sessionBundle)
}
