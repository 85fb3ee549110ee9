package plaintext

import (
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// shortestID tells an ID from a number that is content, such as a price or a day of the month.
const shortestID = 6

// Gist returns a hash of a page's lines and of the files that it shows. It leaves out what a server writes anew in
// each answer: IDs and times, such as "8f3a-77c1" or "10:42:07", and echoes of the page's own address.
func Gist(lines, files []string, address string) uint64 {
	const prime = 1099511628211
	gist, path := uint64(1), weburl.Split(address).Path
	add := func(text string) {
		for i := range len(text) {
			gist = (gist ^ uint64(text[i])) * prime
		}
	}
	for _, line := range lines {
		for line != "" {
			end, hasDigit := 0, false
			for ; end < len(line) && isInID(line[end]); end++ {
				hasDigit = hasDigit || '0' <= line[end] && line[end] <= '9'
			}
			token := line[:max(end, 1)]
			line = line[len(token):]
			isEcho := len(path) > 1 && len(token) >= len(path) && strings.Contains(token, path)
			if !isEcho && (!hasDigit || len(token) < shortestID) {
				add(token)
			}
		}
	}
	for _, file := range files {
		add(file)
	}
	return gist
}

func isInID(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '-' <= b && b <= ':' || b == '_' || b == '+' || b == '=' || b == '?'
}
