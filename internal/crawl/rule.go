package crawl

import "fmt"

// The names of the rules that leave an address out.
const (
	RuleScope    = "scope"
	RuleDepth    = "depth"
	RuleExclude  = "exclude"
	RuleInclude  = "include"
	RuleType     = "type"
	RuleKeyword  = "keyword"
	RuleRobots   = "robots"
	RuleForm     = "form"
	RuleUnsafe   = "unsafe"
	RuleTrap     = "trap"
	RuleLimit    = "limit"
	RulePrivate  = "private"
	RuleSitemap  = "sitemap"
	RuleStream   = "stream"
	RuleImageMap = "image-map"
	// RuleChain ends a run of numbered pages at its limit, and RuleUnguessed a run of wrong guesses.
	RuleChain     = "chain"
	RuleUnguessed = "unguessed"
	// RuleArchive says that an archive which stands in for the site lacks the address.
	RuleArchive = "archive"
	// RuleArchiveFailed says that the archive failed, and not the site whose address it is.
	RuleArchiveFailed = "archive-failed"
)

// The rules by which a person leaves an address out.
const (
	// RuleMark is the rule of a [Mark].
	RuleMark = "mark"
	// RuleUnasked leaves out a link that nobody has accepted, in a copy that is made link by link.
	RuleUnasked = "unasked"
	// RuleOrphan takes out of the copy what only a page that has been taken out needed.
	RuleOrphan = "orphan"
)

// The rules of a crawl that spends its requests where the content is.
const (
	// RuleDry leaves out an address whose shape has stopped bringing anything new.
	RuleDry = "dry"
	// RuleTwin has an address share the file of [Task.Twin].
	RuleTwin = "twin"
)

// The rules of a wall: one answer that the site gave in the place of many pages.
const (
	RuleSignIn  = "sign-in"
	RuleShutOut = "shut-out"
	RuleDown    = "down"
)

// LeaveOut returns the failure of an address that a rule leaves out.
func LeaveOut(rule, format string, args ...any) *Failure {
	return &Failure{Outcome: LeftOut, Rule: rule, Reason: fmt.Sprintf(format, args...)}
}
