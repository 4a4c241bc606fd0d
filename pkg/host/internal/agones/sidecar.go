// Package agones runs a server's life cycle in an Agones fleet, through the REST API of the sidecar
// in its pod.
package agones

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"
)

const (
	portVariable = "AGONES_SDK_HTTP_PORT"
	callTimeout  = 2 * time.Second
	maxAnswer    = 1 << 20
)

// Sidecar is the Agones process beside a game server.
type Sidecar struct {
	url    string
	client *http.Client
}

// Find returns the sidecar of the pod that this process runs in, or nil outside one.
func Find() (*Sidecar, error) {
	value := os.Getenv(portVariable)
	if value == "" {
		return nil, nil
	}
	port, err := strconv.ParseUint(value, 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("%s is %q, which is not a port", portVariable, value)
	}
	return &Sidecar{fmt.Sprint("http://localhost:", port), &http.Client{}}, nil
}

// gameServer is the part of the GameServer resource that matters here.
type gameServer struct {
	Meta struct {
		Name        string
		Annotations map[string]string
	} `json:"object_meta"`
	Status struct{ State string }
}

func (s *Sidecar) gameServer(ctx context.Context) (server gameServer, err error) {
	answer, err := s.call(ctx, http.MethodGet, "/gameserver", nil)
	if err == nil {
		if err = json.Unmarshal(answer, &server); err != nil {
			err = fmt.Errorf("GET /gameserver: %w", err)
		}
	}
	return server, err
}

func (s *Sidecar) annotate(ctx context.Context, key, value string) error {
	body, _ := json.Marshal(map[string]string{"key": key, "value": value}) // strings always encode
	_, err := s.call(ctx, http.MethodPut, "/metadata/annotation", body)
	return err
}

func (s *Sidecar) post(ctx context.Context, path string) error {
	_, err := s.call(ctx, http.MethodPost, path, []byte("{}"))
	return err
}

func (s *Sidecar) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer))
}
