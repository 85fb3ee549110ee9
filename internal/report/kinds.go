package report

import "github.com/sitekeep/sitekeep/internal/flash"

// Cause says whose doing a finding is. It decides the exit code, and whether a copy may be called complete.
type Cause string

// The causes.
const (
	// BySite is the site's own fault, such as a dead link.
	BySite Cause = "site"
	// ByUser is what the user asked for, as with --exclude.
	ByUser Cause = "user"
	// ByManners is what a good guest leaves alone, such as what robots.txt bars.
	ByManners Cause = "manners"
	// ByTestedEstimate was left out after a sample of it brought nothing.
	ByTestedEstimate Cause = "tested-estimate"
	// ByEstimate was left out with no such test, as when a budget ran out.
	ByEstimate Cause = "estimate"
	// ByFailure went wrong.
	ByFailure Cause = "failure"
)

// IsSerious reports whether a finding with this cause makes a run exit 3.
func (c Cause) IsSerious() bool { return c == ByEstimate || c == ByFailure }

// Kind names a way in which a copy is less than its site. Programs go by the values, so they never change.
type Kind string

// The kinds. Each has a row in the table below.
const (
	Interrupt   Kind = "interrupted"
	Held        Kind = "held"
	SignIn      Kind = "sign-in"
	ShutOut     Kind = "shut-out"
	Down        Kind = "down"
	Busy        Kind = "busy"
	Blocked     Kind = "blocked"
	Lost        Kind = "lost"
	Damaged     Kind = "damaged"
	Fault       Kind = "broken"
	Unfinished  Kind = "unfinished"
	Stopped     Kind = "stopped"
	Failed      Kind = "failed"
	Switched    Kind = "switched"
	Unrendered  Kind = "unrendered"
	Unopened    Kind = "unopened"
	Frozen      Kind = "frozen"
	NeedServe   Kind = "need-server"
	NoPlayer    Kind = "no-player"
	AtLimit     Kind = "at-limit"
	Unexplored  Kind = "unexplored"
	Robots      Kind = "robots"
	NotArchived Kind = "not-archived"
	Substituted Kind = "substituted"
	Refused     Kind = "refused"
	Unclicked   Kind = "unclicked"
	Cut         Kind = "cut"
	Merged      Kind = "merged"
	Endless     Kind = "endless"
	Alike       Kind = "alike"
	Untried     Kind = "untried"
	Unguessed   Kind = "unguessed"
	LiveOnly    Kind = "live-only"
	LeftAlone   Kind = "left-alone"
	Trackers    Kind = "trackers"
	Dropped     Kind = "dropped-by-browsers"
	Private     Kind = "private"
	Dead        Kind = "dead"
	Unreachable Kind = "unreachable"
	Unasked     Kind = "unasked"
	GivenUp     Kind = "given-up"
	Edited      Kind = "conflicts"
	Excluded    Kind = "excluded"
	Outside     Kind = "outside"
)

// A row is all that is known of a kind. The terminal, the report page, the JSON and the web page show nothing else.
type row struct {
	kind  Kind
	cause Cause
	// title and unit begin its sentence, as in "Could not be fetched: 3 addresses". A kind with no unit is not counted.
	title, unit string
	// headline is the verdict's sentence if this is the gravest kind. Only a serious kind has one.
	headline string
	advice   string
}

const (
	incomplete = "The copy is incomplete: "
	goesOn     = "The same command goes on from here."
	onlyThose  = " The same command then fetches what is missing."
)

// table has a row for each kind, in the order of what a reader loses.
var table = []row{
	{Interrupt, ByFailure, "Interrupted", "", "Interrupted. " + goesOn, goesOn},
	{
		Held,
		ByFailure,
		"Not updated, since the site now gives something worse",
		"file",
		"The update was held back where it would have harmed the copy. Nothing was pruned.",
		"If the site is down or has shut you out, try later or sign in again. " +
			"If it really has changed, add --accept-changes.",
	},
	{
		SignIn, ByFailure, "Behind a sign-in", "address",
		incomplete + "the site gave its sign-in form in the place of pages.",
		"Sign in with `sitekeep login`, and copy again with --cookies; or browse it in `sitekeep record`.",
	},
	{
		ShutOut, ByFailure, "Behind a refusal or a challenge", "address", incomplete + "the site shut sitekeep out.",
		"Try later, with --wait 2s, with a browser's own --user-agent, or signed in by `sitekeep login`." + onlyThose,
	},
	{
		Down, ByFailure, "Answered with one and the same page", "address",
		incomplete + "the site went down, or hid its pages.",
		"Wait until the site is well." + onlyThose + " If that page is all there is, add --accept-changes.",
	},
	{
		Busy, ByFailure, "The site asked sitekeep to stop", "",
		incomplete + "the site asked sitekeep to stop.", "Run the same command again then.",
	},
	{
		Blocked, ByFailure, "Kept out of the copy by a file in the way", "file",
		incomplete + "files that sitekeep does not know as its own are in the way.",
		"If they are an earlier copy's, add --overwrite to take them back. If they are yours, move them.",
	},
	{
		Lost, ByFailure, "Could not be written again", "file",
		incomplete + "the store no longer has the originals of some files, which were edited in place or damaged.",
		"Copy the site again into this folder with --overwrite, which fetches them anew.",
	},
	{
		Damaged, ByFailure, "Could not be read in the archive", "place",
		incomplete + "part of the archive could not be read. All the rest was used.",
		"Get the file again, or ask the web archive again later.",
	},
	{
		Fault, ByFailure, "Does not work offline", "fault", "The copy is broken: some of it does not work offline.",
		"Keep the original. `sitekeep rebuild` writes missing files again; with --overwrite, edited ones too.",
	},
	{
		Unfinished, ByFailure, "The last run did not finish, so pages may be missing or out of date", "",
		incomplete + "its last run did not finish.", "Run the command that was cut off again.",
	},
	{Stopped, ByEstimate, "The run stopped at a limit", "", incomplete + "it stopped at a limit. " + goesOn, goesOn},
	{
		Failed, ByFailure, "Could not be fetched", "address", incomplete + "some files could not be fetched.",
		"The same command tries these again.",
	},
	{
		Switched, ByFailure, "Changed what the site shows in your session", "link",
		incomplete + "a link switched something, such as the language, for the pages that came after it.",
		"Switch it back on the site or sign in anew, and copy again with --exclude for these links.",
	},
	{
		Unrendered, ByFailure, "Copied without the browser, so what scripts load may be missing", "page",
		incomplete + "the browser could not show some of its pages.",
		"Mend the cause that is named, or raise --page-timeout, and run the same command again.",
	},
	{
		Unopened, ByFailure, "No page could be opened to verify it", "",
		"The copy may not work: no browser could open its pages to verify them.",
		"Mend the cause that is named, and run `sitekeep verify`.",
	},
	{
		Frozen, ByFailure, "Saved without their scripts, so buttons, menus and search do nothing", "page",
		incomplete + "some of its pages could be kept only without their scripts.",
		"Look at those pages. `sitekeep rebuild --save live` gives them their scripts back, as they are.",
	},
	{
		NeedServe, ByFailure, "Work only from a web server", "page",
		incomplete + "some of its pages work only from a web server.",
		"Open the copy through `sitekeep serve`, where they were tried and worked.",
	},
	{
		NoPlayer, ByFailure, "Flash movies have no player", "", incomplete + "its Flash movies do not play.",
		"Install npm, or unpack " + flash.Package + " and name it with --ruffle. Then run `sitekeep rebuild`.",
	},
	{
		AtLimit, ByEstimate, "Cut short by a limit", "address",
		incomplete + "a limit was reached while there was more to copy.",
		"Raise the limit that is named, and run the same command again.",
	},
	{
		Unexplored, ByEstimate, "Not explored to the end, so some controls may lead to nothing", "page",
		incomplete + "exploring ran out while it was still finding things.",
		"Run it again with a higher --max-actions or --page-timeout.",
	},
	{
		Robots, ByManners, "Barred by the site's robots.txt", "address", "",
		"If the site is yours, or its owner agrees, add --no-robots.",
	},
	{
		NotArchived, BySite, "Not in the archive", "address", "",
		"Another --from may have them. If the site still runs, --fill-gaps asks it.",
	},
	{Substituted, BySite, "Taken from another date", "file", "", ""},
	{
		Refused, BySite, "Private, and refused by the site", "address", "",
		"If you have an account, sign in with `sitekeep login`.",
	},
	{Unclicked, ByManners, "Nothing was clicked, since you are signed in", "", "", "--explore allows clicking."},
	{
		Cut, ByTestedEstimate, "Left out, since a sample of them brought nothing new", "address", "",
		"--keep-shape takes one shape back, and --no-cut all.",
	},
	{
		Merged, ByTestedEstimate, "Lead to a saved page, since their parameters have never changed one", "link", "",
		"--keep-shape takes one shape back.",
	},
	{Endless, ByTestedEstimate, "Left out as part of an endless series", "address", "", ""},
	{
		Alike, ByTestedEstimate, "Not explored, since pages like them brought nothing new", "page", "",
		"--browser always explores each.",
	},
	{
		Untried, ByTestedEstimate, "Not tried, since controls like them brought nothing new", "control", "",
		"--browser always tries each on every page.",
	},
	{
		Unguessed, ByTestedEstimate, "Names in scripts that were not tried, since those beside them were no files",
		"name", "", "",
	},
	{LiveOnly, ByManners, "Need the site's own server", "request", "", ""},
	{
		LeftAlone, ByManners, "Left alone, to change nothing on the server", "action", "",
		"--allow-act takes a kind, or an address that is only a page.",
	},
	{Trackers, ByManners, "Adverts and trackers, left empty", "request", "", "--keep-trackers fetches them."},
	{Dropped, BySite, "Need something that browsers have dropped", "page", "", ""},
	{
		Private, ByManners, "On your own network, where a site may not lead", "address", "",
		"If you trust the site, add --allow-private.",
	},
	{Dead, BySite, "Dead on the site itself", "address", "", ""},
	{Unreachable, BySite, "On other sites that did not answer", "address", "", ""},
	{
		Unasked, ByUser, "Waiting for your answer, in a copy that is made link by link", "link", "",
		"Update it in `sitekeep ui`.",
	},
	{GivenUp, ByUser, "Given up by your options", "", "", ""},
	{
		Edited, ByUser, "Your own or edited, and left as they are", "file", "",
		"Delete one and run `sitekeep rebuild` to get the site's.",
	},
	{Excluded, ByUser, "Left out by your options", "address", "", "`sitekeep why` names the rule."},
	{Outside, ByUser, "Outside the scope, and still leading to the live site", "link", "", ""},
}

// Kinds returns every kind, the gravest first.
func Kinds() (kinds []Kind) {
	for _, r := range table {
		kinds = append(kinds, r.kind)
	}
	return kinds
}

// rank returns the place of a kind in the table.
func (k Kind) rank() int {
	for i, r := range table {
		if r.kind == k {
			return i
		}
	}
	return Failed.rank() // of a later release, so it is not known to be harmless
}

func (k Kind) row() row { return table[k.rank()] }

// Cause returns whose doing the findings of a kind are.
func (k Kind) Cause() Cause { return k.row().cause }
