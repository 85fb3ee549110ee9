package rewrite

import "testing"

func TestAVariableIsAMaskWhereMasksUseVariables(t *testing.T) {
	for rule, want := range map[string]Kind{"-webkit-mask-image: " +
		"var(--icon)": Mask, "background: var(--icon)": Resource} {
		sheet := ":root { --icon: url(a.svg) } b { " + rule + " }"
		refs := Parse([]byte(sheet), Source{URL: "http://a.test/", ContentType: "text/css"}).Refs
		if len(refs) != 1 || refs[0].Kind != want {
			t.Errorf("%s gives %+v", sheet, refs)
		}
	}
}
