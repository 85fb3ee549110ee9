package serve

import (
	"net"
	"net/http"
	"testing"
)

func TestOnlyLoopbackNamesAreAnswered(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = Run(t.Context(), listener, http.NotFoundHandler()) }()
	for host, want := range map[string]int{
		"localhost:8080": 404, "localhost": 404, "127.0.0.1:9": 404, "[::1]:8080": 404, "example.com:8080": 403,
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String(), nil)
		request.Host = host
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = answer.Body.Close()
		if answer.StatusCode != want {
			t.Errorf("%s: status %d, want %d", host, answer.StatusCode, want)
		}
	}
}
