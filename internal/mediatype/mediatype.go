// Package mediatype is the table of content types and their file extensions.
// It is our own, not the system's, so that a copy has the same names on every machine.
package mediatype

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The types that the program treats specially.
const (
	HTML      = "text/html"
	XHTML     = "application/xhtml+xml"
	SVG       = "image/svg+xml"
	XML       = "application/xml"
	CSS       = "text/css"
	Script    = "text/javascript"
	JSON      = "application/json"
	Manifest  = "application/manifest+json"
	Text      = "text/plain"
	Binary    = "application/octet-stream"
	Flash     = "application/x-shockwave-flash"
	JavaClass = "application/java-vm"
)

// extensions lists each type's extensions, the usual one first.
var extensions = map[string][]string{
	HTML:     {".html", ".htm"},
	XHTML:    {".xhtml", ".xht"},
	SVG:      {".svg"},
	CSS:      {".css"},
	Script:   {".js", ".mjs", ".cjs"},
	XML:      {".xml", ".xsl", ".xslt", ".xsd", ".rdf", ".rss", ".atom", ".kml", ".gpx", ".opml"},
	JSON:     {".json", ".map", ".geojson"},
	Manifest: {".webmanifest"},
	Text:     {".txt"},

	"text/markdown": {".md", ".markdown"},
	"text/csv":      {".csv"},
	"text/vtt":      {".vtt"},
	"text/calendar": {".ics"},

	"image/png":    {".png", ".apng"},
	"image/gif":    {".gif"},
	"image/jpeg":   {".jpg", ".jpeg", ".jpe", ".jfif"},
	"image/webp":   {".webp"},
	"image/avif":   {".avif"},
	"image/bmp":    {".bmp"},
	"image/tiff":   {".tif", ".tiff"},
	"image/x-icon": {".ico", ".cur"},

	"font/woff":                     {".woff"},
	"font/woff2":                    {".woff2"},
	"font/ttf":                      {".ttf"},
	"font/otf":                      {".otf"},
	"application/vnd.ms-fontobject": {".eot"},

	"audio/mpeg":      {".mp3"},
	"audio/wav":       {".wav"},
	"audio/ogg":       {".ogg", ".oga", ".opus"},
	"audio/midi":      {".mid", ".midi"},
	"audio/mp4":       {".m4a"},
	"audio/flac":      {".flac"},
	"audio/basic":     {".au"},
	"video/mp4":       {".mp4", ".m4v"},
	"video/webm":      {".webm"},
	"video/ogg":       {".ogv"},
	"video/mpeg":      {".mpg", ".mpeg"},
	"video/quicktime": {".mov"},
	"video/x-msvideo": {".avi"},
	"video/x-flv":     {".flv"},

	"application/pdf":               {".pdf"},
	"application/postscript":        {".ps", ".eps", ".ai"},
	"application/rtf":               {".rtf"},
	"application/msword":            {".doc", ".dot"},
	"application/vnd.ms-excel":      {".xls"},
	"application/vnd.ms-powerpoint": {".ppt", ".pps"},
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   {".docx"},
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         {".xlsx"},
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": {".pptx"},
	"application/zip":               {".zip"},
	"application/gzip":              {".gz", ".tgz", ".svgz"},
	"application/x-tar":             {".tar"},
	"application/epub+zip":          {".epub"},
	"application/wasm":              {".wasm"},
	Flash:                           {".swf"},
	"application/x-director":        {".dcr", ".dxr"},
	"application/x-silverlight-app": {".xap"},
	"application/vnd.rn-realmedia":  {".rm"},
	"audio/x-pn-realaudio":          {".ram", ".ra"},
	"video/x-ms-wmv":                {".wmv"},
	"audio/x-ms-wma":                {".wma"},
	"model/gltf-binary":             {".glb"},
	"model/gltf+json":               {".gltf"},
	"application/java-archive":      {".jar"},
	JavaClass:                       {".class"},
}

var aliases = map[string]string{
	"application/javascript":       Script,
	"application/x-javascript":     Script,
	"application/ecmascript":       Script,
	"text/ecmascript":              Script,
	"text/jscript":                 Script,
	"text/x-javascript":            Script,
	"text/xml":                     XML,
	"text/xsl":                     XML,
	"application/rss+xml":          XML,
	"application/atom+xml":         XML,
	"application/xslt+xml":         XML,
	"text/json":                    JSON,
	"image/jpg":                    "image/jpeg",
	"image/pjpeg":                  "image/jpeg",
	"image/x-png":                  "image/png",
	"image/vnd.microsoft.icon":     "image/x-icon",
	"audio/x-wav":                  "audio/wav",
	"audio/wave":                   "audio/wav",
	"audio/x-midi":                 "audio/midi",
	"application/font-woff":        "font/woff",
	"application/x-font-ttf":       "font/ttf",
	"application/x-gzip":           "application/gzip",
	"application/x-zip-compressed": "application/zip",
	"binary/octet-stream":          Binary,
	"application/download":         Binary,
	"application/force-download":   Binary,
	"application/x-download":       Binary,
	"application/unknown":          "",
	"unknown/unknown":              "",
	"*/*":                          "",
}

var byExtension = func() map[string]string {
	index := map[string]string{}
	for mediaType, list := range extensions {
		for _, ext := range list {
			index[ext] = mediaType
		}
	}
	return index
}()

// Browsers find the charset beside parameters that are malformed or repeated, where package mime gives up.
var charsetParameter = regexp.MustCompile(`(?i);\s*charset\s*=\s*"?([^\s";,]+)`)

// Parse returns the canonical type and the charset that a Content-Type value names.
func Parse(contentType string) (mediaType, charset string) {
	mediaType, _, _ = strings.Cut(contentType, ";")
	mediaType = mediaType[strings.LastIndexByte(mediaType, ',')+1:] // of a header sent twice, the last counts
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	if canonical, ok := aliases[mediaType]; ok {
		mediaType = canonical
	}
	if match := charsetParameter.FindStringSubmatch(contentType); match != nil {
		charset = match[1]
	}
	return mediaType, charset
}

// Of returns the type of a response. One that was sent without a type is
// sniffed from its first bytes, and from its extension where those only say "text".
func Of(contentType, ext string, head []byte) string {
	declared, _ := Parse(contentType)
	if named := ByExtension(ext); IsGeneric(declared) && (named == CSS || named == Script) { // old servers knew neither
		return named
	}
	if strings.Contains(declared, "/") {
		return declared
	}
	sniffed, _ := Parse(http.DetectContentType(head))
	if named := ByExtension(ext); named != "" &&
		(IsGeneric(sniffed) || sniffed == XML || sniffed == HTML && named == Script) {
		return named
	}
	return sniffed
}

// ByExtension returns the type that an extension stands for, or "".
func ByExtension(ext string) string { return byExtension[strings.ToLower(ext)] }

// Extension returns ext if it suits the type, and otherwise the type's usual
// extension. A generic or unknown type suits any extension but a page's.
func Extension(mediaType, ext string) string {
	list := extensions[mediaType]
	switch {
	case slices.Contains(list, strings.ToLower(ext)):
		return ext
	case ext != "" && (IsGeneric(mediaType) || list == nil) && !IsPage(ByExtension(ext)):
		return ext
	case list != nil:
		return list[0]
	}
	return ".bin"
}

// IsGeneric reports whether a type is one that servers give to files they do not know.
func IsGeneric(mediaType string) bool { return mediaType == Binary || mediaType == Text }

// IsPage reports whether a type is HTML or XHTML.
func IsPage(mediaType string) bool { return mediaType == HTML || mediaType == XHTML }

// IsImage reports whether a type is a picture.
func IsImage(mediaType string) bool { return strings.HasPrefix(mediaType, "image/") }

// IsText reports whether a type is text of any kind.
func IsText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "xml") ||
		strings.HasSuffix(mediaType, "json")
}

// IsDisplayed reports whether a type is one that pages embed: a picture, style sheet, script or font.
func IsDisplayed(mediaType string) bool {
	return IsImage(mediaType) || mediaType == CSS || mediaType == Script || strings.HasPrefix(mediaType, "font/")
}

// OfData returns JSON, XML, Text, Flash or JavaClass for a file that may name others, and otherwise "".
func OfData(mediaType, ext string) string {
	if IsGeneric(mediaType) && ByExtension(ext) != "" {
		mediaType = ByExtension(ext)
	}
	switch {
	case slices.Contains([]string{JSON, XML, Text, Flash, JavaClass}, mediaType):
		return mediaType
	case strings.HasSuffix(mediaType, "+json") && mediaType != Manifest:
		return JSON
	case mediaType == "text/csv", ext == ".ram":
		return Text
	}
	return ""
}

// IsMedia reports whether a type is a picture, a sound or a film.
func IsMedia(mediaType string) bool {
	return IsImage(mediaType) || strings.HasPrefix(mediaType, "video/") || strings.HasPrefix(mediaType, "audio/")
}
