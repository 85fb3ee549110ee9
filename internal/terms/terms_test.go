package terms

import (
	"slices"
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]string{
		"The Écluse, no.7!":     "the ecluse no 7",
		"東京都のＡＰＩ":               "東京 京都 都の の api",
		"ΟΔΌΣ οδός":             "οδοσ οδοσ",
		"हिन्दी भाषा":           "हिन्दी भाषा",
		"a\xffb":                "a b",
		strings.Repeat("x", 30): strings.Repeat("x", maxLength),
	} {
		if got := strings.Join(slices.Collect(Of(text)), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestATermGivesItself(t *testing.T) {
	want := slices.Collect(Of("The Écluse of 東京都のＡＰＩ, 水 हिन्दी"))
	if got := slices.Collect(Inner(strings.Join(want, " "))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPieces(t *testing.T) {
	for text, want := range map[string]string{"Go to 東京!": "Go |to |東|京|!", "it's  £5.": "it's  |£5.", "น้ำ": "น้|ำ",
		"": ""} {
		if got := strings.Join(Pieces(text), "|"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
