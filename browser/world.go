package browser

import (
	"cmp"
	"time"

	"github.com/chromedp/cdproto/emulation"
)

// A World is the time and place in which pictures are taken.
// The zero World is noon on 15 January 2024, in UTC and en-US.
type World struct {
	// Time is where the clock starts.
	Time time.Time `json:"time"`
	// Zone is an IANA name such as "Europe/Paris", and Locale a BCP 47 tag such as "fr-FR".
	Zone   string `json:"zone"`
	Locale string `json:"locale"`
}

// WithDefaults fills in what is empty.
func (w World) WithDefaults() World {
	if w.Time.IsZero() {
		w.Time = time.Date(2024, time.January, 15, 12, 0, 0, 0, time.UTC)
	}
	return World{w.Time.UTC(), cmp.Or(w.Zone, "UTC"), cmp.Or(w.Locale, "en-US")}
}

func (w World) apply(s session) {
	send(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: w.Zone})
	send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: w.Locale})
}

func stillFlags(w World, touch bool) []string {
	settings := "--blink-settings=imageAnimationPolicy=2"
	if !touch {
		settings += "," + mouseSettings
	}
	return []string{
		settings,
		"--lang=" + w.Locale,
		"--accept-lang=" + w.Locale,
		"--font-render-hinting=none",
		"--disable-lcd-text",
		"--disable-partial-raster",
		"--disable-skia-runtime-opts",
		"--disable-checker-imaging",
		"--disable-threaded-animation",
		"--disable-smooth-scrolling",
		"--autoplay-policy=user-gesture-required",
	}
}
