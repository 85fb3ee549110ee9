package terms_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/terms"
)

func TestTheScriptSplitsAsGoDoes(t *testing.T) {
	built := api.Build(api.BuildOptions{EntryPoints: []string{"terms.js"}, Bundle: true, GlobalName: "terms"})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	dir := t.TempDir()
	page := "<meta charset=utf-8><script>" + string(built.OutputFiles[0].Contents) + "</script>"
	if err := os.WriteFile(filepath.Join(dir, "a.html"), []byte(page), 0o666); err != nil {
		t.Fatal(err)
	}
	var checks []sitetest.Check
	for _, text := range []string{
		"The Écluse, no.7! it's a_b", "東京都のＡＰＩ、水 コーヒー ｶﾞｷﾞ 𠮷野家", "我们的网站2024年", "한국어 웹사이트", "ภาษาไทยน้ำ ខ្មែរ မြန်မာ",
		"ΟΔΌΣ οδός", "İstanbul ıI Straße ﬁn ½ ²", "Йод ЁЖ", "हिन्दी भाषा", "العَرَبِيَّة עִבְרִית", "a😀b ❤️ c",
		strings.Repeat("x", 30), strings.Repeat("𐐀", 30),
	} {
		quoted, _ := json.Marshal(text)
		for function, want := range map[string][]string{
			"termsOf": slices.Collect(terms.Of(text)), "innerTermsOf": slices.Collect(terms.Inner(text)),
		} {
			get := fmt.Sprintf("terms.%s(%s).join(' ')", function, quoted)
			checks = append(checks, sitetest.Check{Name: get, Get: get, Want: strings.Join(want, " ")})
		}
	}
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "a.html", checks...)
}
