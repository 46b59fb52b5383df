// Package lsptest is a client of the language server, for its tests and its benchmark.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// Position counts from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range ends just past its last character.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is a range of a file.
type Location struct {
	URI   string
	Range Range
}

// Diagnostic is a finding, as the editor gets it.
type Diagnostic struct {
	Range              Range
	Severity           int
	Code, Message      string
	CodeDescription    struct{ Href string }
	RelatedInformation []struct {
		Location Location
		Message  string
	}
}

// Object is the params of a message.
type Object = map[string]any

// Client speaks to one server about the files of one folder, which it names by their paths from there.
type Client struct {
	*jsonrpc2.Conn
	dir  string
	sent map[string]int

	changed  *sync.Cond
	shown    map[string][]Diagnostic
	versions map[string]int
	messages []string
	gone     bool
}

// Connect returns a client that has sent nothing yet.
func Connect(dir string, stream io.ReadWriteCloser) *Client {
	c := &Client{dir: dir, sent: map[string]int{}, changed: sync.NewCond(&sync.Mutex{}), shown: map[string][]Diagnostic{}, versions: map[string]int{}}
	c.Conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), c)
	go func() {
		<-c.DisconnectNotify()
		c.update(func() { c.gone = true })
	}()
	return c
}

func (c *Client) update(change func()) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	change()
	c.changed.Broadcast()
}

// Handle takes a message of the server's.
func (c *Client) Handle(_ context.Context, _ *jsonrpc2.Conn, message *jsonrpc2.Request) {
	var params struct {
		URI, Message string
		Version      int
		Diagnostics  []Diagnostic
	}
	err := json.Unmarshal(*message.Params, &params)
	c.update(func() {
		if err != nil || message.Method != "textDocument/publishDiagnostics" {
			c.messages = append(c.messages, message.Method+" "+params.Message)
			return
		}
		c.shown[c.Path(params.URI)] = params.Diagnostics
		c.versions[c.Path(params.URI)] = params.Version
	})
}

// URI returns that of a file.
func (c *Client) URI(path string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(c.dir, path))}).String()
}

// Path is the reverse of URI.
func (c *Client) Path(uri string) string {
	parsed, _ := url.Parse(uri)
	path, _ := filepath.Rel(c.dir, parsed.Path)
	return filepath.ToSlash(path)
}

// Initialize begins the session. With no encoding, columns are counted in UTF-16.
func (c *Client) Initialize(ctx context.Context, encodings ...string) error {
	params := Object{"rootUri": c.URI(""), "capabilities": Object{"general": Object{"positionEncodings": encodings}}}
	if err := c.Call(ctx, "initialize", params, nil); err != nil {
		return err
	}
	return c.Notify(ctx, "initialized", Object{})
}

// Set opens a file with a text, or replaces its text.
func (c *Client) Set(ctx context.Context, path, text string) error {
	if c.sent[path] > 0 {
		return c.Change(ctx, path, Object{"text": text})
	}
	c.sent[path] = 1
	return c.Notify(ctx, "textDocument/didOpen", Object{"textDocument": Object{"uri": c.URI(path), "version": 1, "text": text}})
}

// Change sends changes of an open file.
func (c *Client) Change(ctx context.Context, path string, changes ...Object) error {
	c.sent[path]++
	return c.Notify(ctx, "textDocument/didChange", Object{"textDocument": Object{"uri": c.URI(path), "version": c.sent[path]}, "contentChanges": changes})
}

// Await returns the findings of every file once those of a file's last text have come. The error is for a server that has gone or complained.
func (c *Client) Await(path string) (map[string][]Diagnostic, error) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for c.versions[path] != c.sent[path] && !c.gone && len(c.messages) == 0 {
		c.changed.Wait()
	}
	if len(c.messages) > 0 {
		return nil, &jsonrpc2.Error{Message: c.messages[0]}
	}
	if c.gone {
		return nil, jsonrpc2.ErrClosed
	}
	return maps.Clone(c.shown), nil
}

// Ask sends a request about a place in a file, and decodes its result.
func (c *Client) Ask(ctx context.Context, method, path string, at Position, result any) error {
	return c.Call(ctx, "textDocument/"+method, Object{"textDocument": Object{"uri": c.URI(path)}, "position": at, "range": Range{at, at}}, result)
}

// Quit ends the session as the protocol asks.
func (c *Client) Quit(ctx context.Context) error {
	if err := c.Call(ctx, "shutdown", nil, nil); err != nil {
		return err
	}
	return c.Notify(ctx, "exit", nil)
}
