package template

import (
	"testing"
)

func TestIsData(t *testing.T) {
	for script, want := range map[string]bool{
		``: true, `var branch = [["operator()", "call.html", null]]; // (generated)`: true,
		`draw(7)`: false, `import "./map.js"`: false, `var a = 1; # draw()`: false,
	} {
		if IsData([]byte(script)) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}
