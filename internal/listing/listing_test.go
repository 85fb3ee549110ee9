package listing

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const folder = "http://h/film/"

func short(addresses []string) string {
	return strings.ReplaceAll(strings.Join(addresses, " "), folder, "")
}

func TestReadPlaylist(t *testing.T) {
	dash := func(attributes, set string) string {
		return `<MPD ` + attributes + `><Period><AdaptationSet>` + set + `</AdaptationSet></Period></MPD>`
	}
	for _, c := range []struct {
		name, body, want string
		isLive           bool
	}{
		{"HLS renditions", "\ufeff#EXTM3U\r\n#EXT-X-MEDIA:TYPE=SUBTITLES,URI=\"en.m3u8\"\r\n" +
			"#EXT-X-STREAM-INF:BANDWIDTH=1\r\n" +
			"low/a.m3u8\r\n", "en.m3u8 low/a.m3u8", false},
		{"HLS segments", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-KEY:METHOD=AES-128,URI=\"/key\"\n" +
			"#EXT-X-MAP:URI=\"init.mp4\"\n" +
			"#EXTINF:2,\n1.m4s?t=1\n\n#EXT-X-ENDLIST", "http://h/key init.mp4 1.m4s?t=1", false},
		{"live HLS", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n7.ts", "7.ts", true},
		{"DASH by number", dash(`mediaPresentationDuration="PT1M0.5S"`,
			`<SegmentTemplate initialization="$RepresentationID$.mp4" media="$Bandwidth$-$Number%03d$$$" `+
				`timescale="10" duration="300"/>
			<Representation id="v" bandwidth="9"/>`), "v.mp4 9-001$ 9-002$ 9-003$", false},
		{"DASH by time", dash(`mediaPresentationDuration="PT20S"`, `<BaseURL>v/</BaseURL><Representation>`+
			`<SegmentTemplate media="$Time$">
			<SegmentTimeline><S t="4" d="2" r="1"/><S d="6" r="-1"/></SegmentTimeline></SegmentTemplate>`+
			`</Representation>`),
			"v/4 v/6 v/8 v/14", false},
		{"live DASH list", dash(`type="dynamic"`,
			`<Representation><SegmentList><Initialization sourceURL="i"/><SegmentURL media="a"/></SegmentList>`+
				`</Representation>`),
			"i a", true},
		{"DASH in one file", dash("", `<Representation><BaseURL> en.vtt </BaseURL></Representation>`), "en.vtt", false},
		{"HLS variables", "#EXTM3U\n#EXT-X-DEFINE:NAME=\"at\",VALUE=\"hd\"\n{$at}/1.ts", "hd/1.ts", false},
		{"DASH with an offset", dash(`mediaPresentationDuration="PT4S"`, `<Representation>
			<SegmentTemplate media="$Time$" presentationTimeOffset="90"><SegmentTimeline><S t="90" d="2" r="-1"/>
			</SegmentTimeline></SegmentTemplate></Representation>`), "90 92", false},
		{"DASH that inherits", dash("", `<BaseURL>a/</BaseURL><BaseURL>b/</BaseURL>
			<SegmentList><Initialization sourceURL="i"/></SegmentList>
			<Representation><SegmentList><SegmentURL media="1"/></SegmentList></Representation>`),
			"a/i a/1 b/i b/1", false},
		{"DASH periods in Latin-1", `<?xml version="1.0" encoding="ISO-8859-1"?><MPD mediaPresentationDuration="PT3S">
			<Period id="` + "\xe9" + `"><SegmentTemplate media="a$Number$" duration="1"/></Period>
			<Period start="PT1S"><SegmentTemplate media="b$Number$" duration="1"/></Period></MPD>`, "a1 b1 b2", false},
		{"an error page", "<p>Not found", "", false},
	} {
		if p := ReadPlaylist(folder+"list", []byte(c.body)); short(p.Addresses) != c.want || p.IsLive != c.isLive {
			t.Errorf("%s: got %q, live %t; want %q, live %t", c.name, short(p.Addresses), p.IsLive, c.want, c.isLive)
		}
	}
}

func TestEndlessPlaylistIsBounded(t *testing.T) {
	body := `<MPD mediaPresentationDuration="P9999D"><SegmentTemplate media="$Number$" duration="1"/></MPD>`
	if n := len(ReadPlaylist(folder, []byte(body)).Addresses); n != maxSegments {
		t.Errorf("it names %d segments, want %d", n, maxSegments)
	}
}

func TestOnlyALivePlaylistIsEnded(t *testing.T) {
	const live, end = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n1.ts", "\n#EXT-X-ENDLIST\n"
	for body, added := range map[string]string{live: end, live + end: "", "#EXTM3U\nlow.m3u8": "",
		"#EXT-X-TARGETDURATION": ""} {
		if got := string(Ended([]byte(body))); got != body+added {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestSiblings(t *testing.T) {
	const manifest = "\x01en_aaaaaa1\x02en_aaaaaa2\x02en_aaaaaa3 fr_bbbbbb1"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(manifest))
	_ = w.Close()
	for _, c := range []struct{ name, body, loaded, want string }{
		{"before and after", manifest, "i/en_aaaaaa2.pf?v=1", "i/en_aaaaaa1.pf i/en_aaaaaa3.pf"},
		{"gzipped", zipped.String(), "i/en_aaaaaa1.pf", "i/en_aaaaaa2.pf i/en_aaaaaa3.pf"},
		{"between two folders", manifest, "i/en_aaaaaa1.pf f/en_aaaaaa3.x", "f/en_aaaaaa2.x i/en_aaaaaa2.pf"},
		{"not in the manifest", manifest, "i/en_cccccc1.pf", ""},
	} {
		loaded := strings.Fields(folder + strings.ReplaceAll(c.loaded, " ", " "+folder))
		if got := short(Siblings([]byte(c.body), loaded)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// block returns the addresses of two by two tiles.
func block(format string, z, x, y int) []string {
	at := func(x, y int) string { return fmt.Sprintf(format, z, x, y) }
	return []string{at(x, y), at(x+1, y), at(x, y+1), at(x+1, y+1)}
}

func TestLayersNeedABlockOfTiles(t *testing.T) {
	for want, addresses := range map[string][]string{
		"/t/{z}/{x}/{y}.png":          block("/t/%d/%d/%d.png", 2, 1, 1),
		"/p/{z}/{x}_{y}@2x.jpg?key=1": block("/p/%d/%d_%d@2x.jpg?key=1", 12, 0, 0),
		"": append(block("/t/%d/%d/%d.png", 2, 1, 1)[:3],
			block("/news/%d/%d/%d.png", 2020, 1, 1)...),
	} {
		var got string
		for _, layer := range Layers(addresses) {
			got += layer.Template
		}
		if got != want {
			t.Errorf("%q gave the layers %q, want %q", addresses, got, want)
		}
	}
}

func TestFill(t *testing.T) {
	const format = "/%d/%d/%d.png"
	for _, c := range []struct {
		name  string
		seen  []string
		edge  int // the server has no tile at or beyond it
		want  int
		isCut bool
	}{
		{"the world down to zoom 3", append(block(format, 1, 0, 0), "/3/0/0.png"), 1 << 20, 1 + 4 + 16 + 64, false},
		{"as far as the server goes, and all above", block(format, 9, 0, 0), 5, 25 + 9 + 4 + 7, false},
		{"a picture wider than a world", block(format, 1, 1, 1), 6, 36 + 9, false},
		{"up to the limit", block(format, 18, 500, 500), 1 << 20, MaxTiles, true},
	} {
		var asked atomic.Int64
		got, isCut := Layers(c.seen)[0].Fill(func(address string) bool {
			var z, x, y int
			_, err := fmt.Sscanf(address, format, &z, &x, &y)
			asked.Add(1)
			return err == nil && max(x, y) < c.edge
		})
		slices.Sort(got)
		if len(slices.Compact(got)) != c.want || isCut != c.isCut || int(asked.Load()) > min(2*c.want, MaxTiles) {
			t.Errorf(
				"%s: %d tiles in %d requests, cut %t; want %d, cut %t",
				c.name,
				len(got),
				asked.Load(),
				isCut,
				c.want,
				c.isCut,
			)
		}
	}
}
