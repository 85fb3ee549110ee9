package fetch

import (
	"io"
	"net/http"
)

// ReadArchived returns the beginning of an archived answer's body, unpacked.
func ReadArchived(answer *http.Response, limit int64) ([]byte, error) {
	dropFalseCoding(answer)
	decoded, err := decoder(codingsOf(answer), answer.Body)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	return io.ReadAll(io.LimitReader(decoded, limit))
}
