package listing

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A level is an element of a DASH manifest: the whole, a period, an adaptation set or a representation. Each inherits
// from those around it.
type level struct {
	Type      string `xml:"type,attr"`
	ID        string `xml:"id,attr"`
	Bandwidth string `xml:"bandwidth,attr"`
	Duration  string `xml:"duration,attr"`
	Total     string `xml:"mediaPresentationDuration,attr"`
	BaseURL   string
	Template  template `xml:"SegmentTemplate"`
	List      struct {
		Start struct {
			URL string `xml:"sourceURL,attr"`
		} `xml:"Initialization"`
		Segments []struct {
			URL string `xml:"media,attr"`
		} `xml:"SegmentURL"`
	} `xml:"SegmentList"`
	Periods         []level `xml:"Period"`
	Sets            []level `xml:"AdaptationSet"`
	Representations []level `xml:"Representation"`
}

type template struct {
	Start       string  `xml:"initialization,attr"`
	Media       string  `xml:"media,attr"`
	StartNumber string  `xml:"startNumber,attr"`
	Timescale   float64 `xml:"timescale,attr"`
	Duration    float64 `xml:"duration,attr"`
	Timeline    []struct {
		Time     *int64 `xml:"t,attr"`
		Duration int64  `xml:"d,attr"`
		Repeats  int64  `xml:"r,attr"`
	} `xml:"SegmentTimeline>S"`
}

func readDASH(address string, body []byte) (p Playlist) {
	var manifest level
	if xml.Unmarshal(body, &manifest) == nil {
		p.IsLive = manifest.Type == "dynamic"
		p.addLevel(manifest, address, template{}, seconds(manifest.Total))
	}
	return p
}

func (p *Playlist) addLevel(l level, base string, outer template, duration float64) {
	own := strings.TrimSpace(l.BaseURL)
	if resolved, ok := weburl.Resolve(base, own); ok && own != "" {
		base = resolved
	}
	t := l.Template
	t.Start = cmp.Or(t.Start, outer.Start)
	t.Media = cmp.Or(t.Media, outer.Media)
	t.StartNumber = cmp.Or(t.StartNumber, outer.StartNumber)
	t.Timescale, t.Duration = cmp.Or(t.Timescale, outer.Timescale), cmp.Or(t.Duration, outer.Duration)
	if t.Timeline == nil {
		t.Timeline = outer.Timeline
	}
	duration = cmp.Or(seconds(l.Duration), duration)
	inner := slices.Concat(l.Periods, l.Sets, l.Representations)
	for _, below := range inner {
		p.addLevel(below, base, t, duration)
	}
	switch {
	case len(inner) > 0:
	case t.Media != "":
		p.addSegments(l, base, t, duration)
	case len(l.List.Segments) > 0:
		p.add(base, cmp.Or(l.List.Start.URL, base))
		for _, segment := range l.List.Segments {
			p.add(base, cmp.Or(segment.URL, base))
		}
	case own != "": // one file, read in ranges
		p.add(base, base)
	}
}

var identifier = regexp.MustCompile(`\$(\w*)(%0\d{1,2}d)?\$`)

func (p *Playlist) addSegments(r level, base string, t template, duration float64) {
	number, _ := strconv.ParseInt(cmp.Or(t.StartNumber, "1"), 10, 64)
	bandwidth, _ := strconv.ParseInt(r.Bandwidth, 10, 64)
	var at int64
	left := maxSegments
	add := func(pattern string) {
		p.add(base, identifier.ReplaceAllStringFunc(pattern, func(whole string) string {
			parts := identifier.FindStringSubmatch(whole)
			n, isNumber := map[string]int64{"Number": number, "Time": at, "Bandwidth": bandwidth}[parts[1]]
			if isNumber {
				return fmt.Sprintf(cmp.Or(parts[2], "%d"), n)
			}
			return map[string]string{"RepresentationID": r.ID, "": "$"}[parts[1]]
		}))
	}
	addRun := func(count float64, length int64) {
		for ; count > 0 && left > 0 && len(p.Addresses) < maxSegments; count, left = count-1, left-1 {
			add(t.Media)
			number, at = number+1, at+length
		}
	}
	if t.Start != "" {
		add(t.Start)
	}
	ticks := duration * cmp.Or(t.Timescale, 1)
	for _, s := range t.Timeline {
		if s.Time != nil {
			at = *s.Time
		}
		if s.Repeats < 0 && s.Duration > 0 { // to the end of the period
			addRun(math.Ceil((ticks-float64(at))/float64(s.Duration)), s.Duration)
		} else {
			addRun(float64(s.Repeats+1), s.Duration)
		}
	}
	if t.Timeline == nil && t.Duration > 0 {
		addRun(math.Ceil(ticks/t.Duration), int64(t.Duration))
	}
}

var isoDuration = regexp.MustCompile(`^P(?:\d+Y)?(?:\d+M)?(?:([\d.]+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?$`)

// seconds reads a duration such as PT1M30.5S.
func seconds(text string) (total float64) {
	if parts := isoDuration.FindStringSubmatch(text); parts != nil {
		for i, unit := range []float64{86400, 3600, 60, 1} {
			n, _ := strconv.ParseFloat(parts[i+1], 64)
			total += n * unit
		}
	}
	return total
}
