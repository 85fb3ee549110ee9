package store

import (
	"database/sql"
	"encoding/json"
	"path/filepath"
	"strings"
)

// An object is a piece of JSON in a form that no type has any more.
type object map[string]any

func (o object) at(name string) object {
	member, _ := o[name].(map[string]any)
	return member
}

func (o object) text(name string) string {
	text, _ := o[name].(string)
	return text
}

// upgradeSettings brings a table of settings from format 2 up to date.
func (s *Store) upgradeSettings(table string) error {
	old := map[string]object{}
	query := "SELECT name, value FROM " + table + " WHERE name IN ('recipe', 'copy', 'report')"
	err := s.read(query, nil, func(rows *sql.Rows) error {
		var name string
		var text []byte
		if err := rows.Scan(&name, &text); err != nil {
			return err
		}
		var value object
		err := json.Unmarshal(text, &value)
		old[name] = value
		return err
	})
	if err != nil {
		return err
	}
	if err := s.write("DELETE FROM " + table + " WHERE name IN ('recipe', 'report')"); err != nil {
		return err
	}
	insert := "INSERT INTO " + table + " VALUES (?, ?)"
	if old["report"] != nil {
		if err := s.write(insert, "report", Encode(withFindings(old["report"]))); err != nil {
			return err
		}
	}
	return s.write(insert, "config", Encode(configOf(old["recipe"], old["copy"])))
}

// configOf joins the two settings in which a copy kept its options.
func configOf(recipe, written object) object {
	config := object{"copy": copyOptionsOf(written)}
	for name, value := range recipe {
		config[name] = value
	}
	delete(config, "options")
	for name, value := range recipe.at("options") {
		config[strings.ToLower(name[:1])+name[1:]] = value
	}
	// The web page kept one cookie file for all copies of a host. It need not hold the account of this one.
	network := config.at("network")
	if strings.HasSuffix(filepath.ToSlash(filepath.Dir(network.text("CookieFile"))), "/sitekeep/sessions") {
		network["CookieFile"], config["signedIn"] = "", true
	}
	return config
}

func copyOptionsOf(written object) object {
	layout := written.at("layout")
	options := object{"Names": layout["scheme"], "CutDirs": layout["cutDirs"], "Redirects": layout["redirects"]}
	for _, name := range []string{"verbatim", "originals", "annotate", "search"} {
		options[name] = written[name]
	}
	if written["allFrozen"] == true {
		options["Save"] = "frozen"
	} else if written["neverFrozen"] == true {
		options["Save"] = "live"
	}
	var conversions []string
	for from := range written.at("convertImages") {
		conversions = append(conversions, from+":"+written.at("convertImages").text(from))
	}
	options["ConvertImages"] = conversions
	return options
}

// oldLists are the lists of an old report that are findings now, the gravest first.
var oldLists = []struct{ name, kind, cause string }{
	{"failed", "failed", "failure"},
	{"unrendered", "unrendered", "failure"},
	{"frozen", "frozen", "failure"},
	{"unexplored", "unexplored", "estimate"},
	{"refused", "refused", "site"},
	{"cut", "cut", "tested-estimate"},
	{"needsServer", "live-only", "manners"},
	{"dead", "dead", "site"},
	{"unreachable", "unreachable", "site"},
}

// withFindings returns an old report with its lists as findings. `sitekeep verify` gives a whole new one.
func withFindings(report object) object {
	findings := []object{}
	isExplained := report["verdict"] == "complete"
	for _, old := range oldLists {
		list := report.at(old.name)
		if count, _ := list["count"].(float64); count > 0 {
			finding := object{"kind": old.kind, "cause": old.cause, "count": count, "items": list["items"]}
			findings = append(findings, finding)
			isExplained = isExplained || old.cause == "failure" || old.cause == "estimate"
		}
	}
	gravest := object{"kind": "failed", "cause": "failure", "count": 1, "items": []object{{"reason": report["next"]}}}
	switch {
	case report["verdict"] == "broken":
		gravest["kind"] = "broken"
	case report["stopped"] != nil:
		gravest["kind"] = "unfinished"
	case isExplained:
		gravest = nil
	}
	if gravest != nil {
		findings = append([]object{gravest}, findings...)
	}
	report["findings"] = findings
	return report
}
