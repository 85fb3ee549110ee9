package rewrite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A Form is a form, with what it sends.
type Form struct {
	// Action is the absolute address that it is sent to, without a query.
	Action string
	Fields []Field
	// HasAction is false for a form that is sent to its own page.
	HasAction, IsPost bool
	// Buttons are the texts of the buttons that send it.
	Buttons []string
	// IsConfirmed says that it, or one of those, asks the reader a question first.
	IsConfirmed bool

	saysSearch bool
}

// SearchField returns the name of the field that takes a query, or "" if it is no search box. That is the
// one line of text in a form that is sent by GET, in any language. One that is sent by POST must say what it is.
func (f Form) SearchField() string {
	free := slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool { return !field.IsFree })
	if len(free) != 1 || !free[0].isLine || strings.Contains(strings.ToLower(free[0].Name), "mail") || f.IsPost && !f.saysSearch {
		return ""
	}
	return free[0].Name
}

// A Field is one name in a form's query.
type Field struct {
	Name string
	// Values are what a reader can choose from, the one that is sent at first before the others. A nil one sends nothing.
	Values []*string
	// IsFree says that a reader types its value.
	IsFree bool

	isLine bool // of any text
}

// formControl adds to the open form what a start tag gives it.
func (m *markup) formControl(t *tag) {
	if t.name == "form" {
		if m.inForm = t.keyword("method") != "dialog"; m.inForm {
			action := t.get("action")
			m.forms = append(m.forms, Form{Action: action, HasAction: action != "", IsPost: t.keyword("method") == "post"})
		}
	}
	if !m.inForm || t.has("disabled") {
		return
	}
	form, name, value := &m.forms[len(m.forms)-1], t.get("name"), t.get("value")
	form.saysSearch = form.saysSearch || form.IsPost && (t.name == "form" || t.name == "input") &&
		bytes.Contains(bytes.ToLower(t.text), []byte("search"))
	m.formButton(t, form)
	switch kind := cmp.Or(t.keyword("type"), t.name); {
	case t.name == "select":
		m.menu = name
	case t.name == "option" && m.menu != "":
		if form.offer(m.menu, &value, t.has("selected")); !t.has("value") {
			m.option = &value // its text follows
		}
	case name == "" || t.name != "input" && t.name != "textarea" && t.name != "button":
	case kind == "radio" || kind == "checkbox":
		value = cmp.Or(value, "on")
		if kind == "checkbox" || form.field(name) == nil {
			form.Fields = append(form.Fields, Field{Name: name, Values: []*string{nil}})
		}
		form.offer(name, &value, t.has("checked"))
	case kind == "submit" || t.name == "button" && !t.has("type"):
		form.offer(name, &value, false)
	case kind != "button" && kind != "reset" && kind != "image":
		isLine := kind == "input" || kind == "text" || kind == "search"
		form.Fields = append(form.Fields, Field{Name: name, Values: []*string{&value}, IsFree: kind != "hidden", isLine: isLine})
	}
}

// formButton notes what a form says about sending it.
func (m *markup) formButton(t *tag, form *Form) {
	kind := t.keyword("type")
	sends := kind == "submit" || kind == "image" || t.name == "button" && kind == ""
	if sends || t.name == "form" || t.name == "select" {
		form.IsConfirmed = form.IsConfirmed || asksFirst(t)
	}
	if sends && t.name == "button" {
		m.inButton = true // its text follows
	} else if sends {
		form.Buttons = append(form.Buttons, cmp.Or(t.get("value"), t.get("alt")))
	}
}

func (m *markup) buttonText(text []byte) {
	if label := foldSpace(string(text)); label != "" {
		form := &m.forms[len(m.forms)-1]
		form.Buttons, m.inButton = append(form.Buttons, label), false
	}
}

func (m *markup) optionText(text []byte) {
	*m.option, m.option = foldSpace(string(text)), nil
}

// field returns the last field of a name, or nil.
func (f *Form) field(name string) *Field {
	for i := range slices.Backward(f.Fields) {
		if f.Fields[i].Name == name {
			return &f.Fields[i]
		}
	}
	return nil
}

func (f *Form) offer(name string, value *string, isChosen bool) {
	if f.field(name) == nil {
		f.Fields = append(f.Fields, Field{Name: name})
	}
	if field := f.field(name); isChosen {
		field.Values = slices.Insert(field.Values, 0, value)
	} else {
		field.Values = append(field.Values, value)
	}
}

// resolveForms drops the forms that lead to no web address.
func (s *scanner) resolveForms(resolve func(string) (string, bool)) []Form {
	var forms []Form
	for _, form := range s.forms {
		if address, ok := resolve(cmp.Or(form.Action, s.source.URL)); ok {
			form.Action = address[:strings.IndexAny(address+"?", "?#")]
			forms = append(forms, form)
		}
	}
	return forms
}
