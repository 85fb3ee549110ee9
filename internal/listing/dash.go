package listing

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A level is an element of a DASH manifest: the whole, a period, an adaptation set or a representation. Each inherits
// from those around it.
type level struct {
	Type            string   `xml:"type,attr"`
	ID              string   `xml:"id,attr"`
	Bandwidth       string   `xml:"bandwidth,attr"`
	Duration        string   `xml:"duration,attr"`
	Total           string   `xml:"mediaPresentationDuration,attr"`
	Start           string   `xml:"start,attr"`
	BaseURLs        []string `xml:"BaseURL"`
	Template        template `xml:"SegmentTemplate"`
	List            list     `xml:"SegmentList"`
	Base            list     `xml:"SegmentBase"`
	Periods         []level  `xml:"Period"`
	Sets            []level  `xml:"AdaptationSet"`
	Representations []level  `xml:"Representation"`
}

type list struct {
	Start    initialization `xml:"Initialization"`
	Segments []struct {
		URL string `xml:"media,attr"`
	} `xml:"SegmentURL"`
}

type initialization struct {
	URL string `xml:"sourceURL,attr"`
}

type template struct {
	Initialization initialization
	Offset         int64   `xml:"presentationTimeOffset,attr"`
	Start          string  `xml:"initialization,attr"`
	Media          string  `xml:"media,attr"`
	StartNumber    string  `xml:"startNumber,attr"`
	Timescale      float64 `xml:"timescale,attr"`
	Duration       float64 `xml:"duration,attr"`
	Timeline       []struct {
		Time     *int64 `xml:"t,attr"`
		Duration int64  `xml:"d,attr"`
		Repeats  int64  `xml:"r,attr"`
	} `xml:"SegmentTimeline>S"`
}

func readDASH(address string, body []byte) (p Playlist) {
	var manifest level
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = charset.NewReaderLabel
	if decoder.Decode(&manifest) == nil {
		p.IsLive = manifest.Type == "dynamic"
		p.addLevel(manifest, []string{address}, level{}, seconds(manifest.Total))
	}
	return p
}

// maxBases bounds the servers that a manifest offers for one file. They multiply from level to level.
const maxBases = 8

// within returns a level with what it inherits.
func (l level) within(outer level) level {
	t, from := &l.Template, outer.Template
	t.Start = cmp.Or(t.Start, t.Initialization.URL, from.Start)
	t.Media = cmp.Or(t.Media, from.Media)
	t.StartNumber = cmp.Or(t.StartNumber, from.StartNumber)
	t.Timescale = cmp.Or(t.Timescale, from.Timescale)
	t.Duration = cmp.Or(t.Duration, from.Duration)
	t.Offset = cmp.Or(t.Offset, from.Offset)
	if t.Timeline == nil {
		t.Timeline = from.Timeline
	}
	l.List.Start.URL = cmp.Or(l.List.Start.URL, l.Base.Start.URL, outer.List.Start.URL)
	if l.List.Segments == nil {
		l.List.Segments = outer.List.Segments
	}
	return l
}

// basesBelow returns every base, since a player may pick any.
func (l level) basesBelow(outer []string) (bases []string) {
	for _, base := range outer {
		for _, own := range l.BaseURLs {
			resolved, ok := weburl.Resolve(base, strings.TrimSpace(own))
			if ok && len(bases) < maxBases && !slices.Contains(bases, resolved) {
				bases = append(bases, resolved)
			}
		}
	}
	if bases == nil {
		return outer
	}
	return bases
}

func (p *Playlist) addLevel(l level, bases []string, outer level, duration float64) {
	l, bases = l.within(outer), l.basesBelow(bases)
	begin := 0.0
	for i, period := range l.Periods { // one without a duration lasts until the next
		begin = max(begin, seconds(period.Start))
		end := duration
		if i+1 < len(l.Periods) {
			end = cmp.Or(seconds(l.Periods[i+1].Start), end)
		}
		length := cmp.Or(seconds(period.Duration), end-begin)
		p.addLevel(period, bases, l, length)
		begin += length
	}
	for _, below := range slices.Concat(l.Sets, l.Representations) {
		p.addLevel(below, bases, l, duration)
	}
	if len(l.Periods)+len(l.Sets)+len(l.Representations) > 0 {
		return
	}
	for _, base := range bases {
		p.addRepresentation(l, base, duration)
	}
}

func (p *Playlist) addRepresentation(l level, base string, duration float64) {
	if l.List.Start.URL != "" {
		p.add(base, l.List.Start.URL)
	}
	switch {
	case l.Template.Media != "":
		p.addSegments(l, base, l.Template, duration)
	case len(l.List.Segments) > 0:
		for _, segment := range l.List.Segments {
			p.add(base, cmp.Or(segment.URL, base))
		}
	case l.BaseURLs != nil: // one file, read in ranges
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
	for i, s := range t.Timeline {
		if s.Time != nil {
			at = *s.Time
		}
		end := float64(t.Offset) + ticks
		if i+1 < len(t.Timeline) && t.Timeline[i+1].Time != nil {
			end = float64(*t.Timeline[i+1].Time)
		}
		if s.Repeats < 0 && s.Duration > 0 { // until the next run, or the end of the period
			addRun(math.Ceil((end-float64(at))/float64(s.Duration)), s.Duration)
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
