package rewrite

import (
	"cmp"
	"regexp"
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
	// IsSendable says that it has an action, a button or a handler. A theme's switch is a form with none of those.
	IsSendable bool

	saysSearch bool
}

// searchWords are how forms say that they search, in a name, a hint or a button.
var searchWords = regexp.MustCompile(`(?i)search|suche|cherch|busca|cerca|zoek|szuka|поиск|検索|搜索|검색|name=["']?q\b`)

// SearchFields returns the names of the fields that take a query, or none if it is no search box. A form that is
// sent by GET and has one line of text is one, in any language. Any other must say what it is.
func (f Form) SearchFields() []string {
	var names []string
	typed := 0
	for _, field := range f.Fields {
		if !field.IsFree {
			continue
		}
		typed++
		if field.isPersonal {
			return nil
		}
		// A further line that is filled in already is a setting, such as the number of results.
		if field.isLine && (names == nil || *field.Values[0] == "") {
			names = append(names, field.Name)
		}
	}
	saysSearch := f.saysSearch || slices.ContainsFunc(f.Buttons, searchWords.MatchString)
	if (typed > 1 || f.IsPost) && !saysSearch {
		return nil
	}
	return names
}

// A Field is one name in a form's query.
type Field struct {
	Name string
	// Values are what a reader can choose from, the one that is sent at first before the others. A nil one sends
	// nothing.
	Values []*string
	// IsFree says that a reader types its value.
	IsFree bool

	isLine     bool // of any text
	isPersonal bool // no search asks for it, as for a password or a message
}

var personalKinds = []string{"password", "email", "tel", "file", "textarea"}

// formControl adds to the open form what a start tag gives it.
func (m *markup) formControl(t *tag) {
	if t.name == "form" {
		m.inForm = t.keyword("method") != "dialog"
		if m.inForm {
			action := t.get("action")
			m.forms = append(
				m.forms,
				Form{Action: action, HasAction: action != "", IsPost: t.keyword("method") == "post"},
			)
		}
	}
	if !m.inForm || t.has("disabled") {
		return
	}
	form, name, value := &m.forms[len(m.forms)-1], t.get("name"), t.get("value")
	form.saysSearch = form.saysSearch || (t.name == "form" || t.name == "input") && searchWords.Match(t.text)
	m.formButton(t, form)
	switch kind := cmp.Or(t.keyword("type"), t.name); {
	case t.name == "select":
		m.menu = name
	case t.name == "option" && m.menu != "":
		form.offer(m.menu, &value, t.has("selected"))
		if !t.has("value") {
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
		isPersonal := slices.Contains(personalKinds, kind) || strings.Contains(strings.ToLower(name), "mail")
		form.Fields = append(form.Fields, Field{
			Name: name, Values: []*string{&value}, IsFree: kind != "hidden", isLine: isLine, isPersonal: isPersonal,
		})
	}
}

// formButton notes what a form says about sending it.
func (m *markup) formButton(t *tag, form *Form) {
	kind := t.keyword("type")
	sends := kind == "submit" || kind == "image" || t.name == "button" && kind == ""
	hasHandler := t.has("onchange") || t.has("onclick")
	form.IsSendable = form.IsSendable || form.HasAction || sends || hasHandler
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
