module github.com/sitekeep/sitekeep

go 1.26.8

require (
	github.com/nlnwa/whatwg-url v0.6.2
	github.com/tdewolff/parse/v2 v2.25.0
	golang.org/x/net v0.65.0
	golang.org/x/text v0.45.0
)

require github.com/bits-and-blooms/bitset v1.20.0 // indirect
