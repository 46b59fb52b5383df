// Package lsp is the language server. It keeps an editor's texts, checks each of its folders after
// every edit, and passes its questions to package assist.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/load"
)

// ErrNoShutdown is for a client that left without asking the server to shut down.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

// codeNotInitialized is the protocol's ServerNotInitialized.
const codeNotInitialized = -32002

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
)

// document is a text that the editor has open.
type document struct {
	uri, text string
	version   int
	// edit is different for each state of each document.
	edit int
}

// server handles one message at a time, in order. Checks and answers run beside it.
type server struct {
	opts     compile.Options
	encoding encoding
	// canWatch says that the client can tell of changes on the disk. hasFolders says that it has named the folders to check.
	canWatch, hasFolders bool
	running, answering   sync.WaitGroup

	mu    sync.Mutex
	phase phase
	edits int
	// documents is by path, and workspaces by folder.
	documents  map[string]document
	workspaces map[string]*workspace
}

// Serve speaks the protocol until the client exits, or ctx is done.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts compile.Options) error {
	ctx, stop := context.WithCancel(ctx)
	s := &server{opts: opts, encoding: inUTF16, documents: map[string]document{}, workspaces: map[string]*workspace{}}
	conn := jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream{in, out}, jsonrpc2.VSCodeObjectCodec{}), s)
	select {
	case <-conn.DisconnectNotify():
	case <-ctx.Done():
	}
	stop()
	s.mu.Lock()
	wasAsked := s.phase == shutDown
	s.phase = shutDown
	s.mu.Unlock()
	s.answering.Wait()
	s.running.Wait()
	if !wasAsked {
		return ErrNoShutdown
	}
	return nil
}

type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

// Handle takes one message.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	if message.Method == "exit" {
		_ = conn.Close() // It fails only if it is closed already.
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if message.Notif {
		if s.phase == serving {
			s.notice(ctx, conn, message)
		}
		return
	}
	answer, refusal := s.request(message)
	switch {
	case refusal != nil:
		_ = conn.ReplyWithError(ctx, message.ID, refusal) // Sending fails only once the client has gone.
	case message.Method == "initialize" || message.Method == "shutdown":
		s.answering.Wait()
		reply(ctx, conn, message.ID, answer)
	default:
		s.answering.Go(func() { reply(ctx, conn, message.ID, answer) })
	}
}

func reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, answer answer) {
	var result any
	if err := guarded(func() { result = answer(ctx) }); err != nil {
		_ = conn.ReplyWithError(ctx, id, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: err.Error()})
		return
	}
	_ = conn.Reply(ctx, id, result)
}

// guarded turns a panic into an error, so that one fault does not end the user's session.
func guarded(do func()) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Slipway: %v", fault)
		}
	}()
	do()
	return nil
}

func decode[T any](message *jsonrpc2.Request) (T, error) {
	var params T
	if message.Params == nil {
		return params, errors.New("the message has no params")
	}
	return params, json.Unmarshal(*message.Params, &params)
}

// answer works out the result of a request. It runs beside later messages.
type answer func(context.Context) any

func constant(result any) answer { return func(context.Context) any { return result } }

func (s *server) request(message *jsonrpc2.Request) (answer, *jsonrpc2.Error) {
	switch {
	case message.Method == "initialize" && s.phase == starting:
		params, err := decode[initializeParams](message)
		if err != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
		}
		return constant(s.initialize(params)), nil
	case s.phase == starting:
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize comes first"}
	case s.phase == shutDown || message.Method == "initialize":
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "it is too late for " + message.Method}
	case message.Method == "shutdown":
		s.phase = shutDown
		return constant(nil), nil
	}
	ask := map[string]func(question, context.Context) any{
		"textDocument/codeAction": question.fixes,
		"textDocument/completion": question.complete,
		"textDocument/hover":      question.explain,
		"textDocument/definition": question.define,
	}[message.Method]
	if ask == nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "there is no method " + message.Method}
	}
	params, err := decode[documentParams](message)
	if err != nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	path := pathOf(params.TextDocument.URI)
	q := question{documentParams: params, encoding: s.encoding, path: path, open: maps.Clone(s.documents), workspace: s.workspaceOf(path)}
	if _, isOpen := q.open[path]; !isOpen {
		return constant(nil), nil
	}
	return func(ctx context.Context) any { return ask(q, ctx) }, nil
}

func (s *server) initialize(params initializeParams) json.RawMessage {
	s.phase = serving
	offered := params.Capabilities.General.PositionEncodings
	if i := slices.IndexFunc(offered, func(e encoding) bool { return e == inBytes || e == inUTF16 || e == inCharacters }); i >= 0 {
		s.encoding = offered[i]
	}
	s.canWatch = params.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration
	folders := params.WorkspaceFolders
	if len(folders) == 0 {
		folders = []folder{{URI: params.RootURI}}
	}
	for _, f := range folders {
		s.addFolder(pathOf(f.URI))
	}
	s.hasFolders = len(s.workspaces) > 0
	return fmt.Appendf(nil, capabilities, s.encoding)
}

// notice takes a notification. One that cannot be read is dropped, as the protocol asks.
func (s *server) notice(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	switch message.Method {
	case "initialized":
		if s.canWatch {
			// Without it, a change on the disk is seen at the next edit.
			s.running.Go(func() { _ = conn.Call(ctx, "client/registerCapability", json.RawMessage(watchAll), nil) })
		}
	case "textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "textDocument/didSave":
		params, _ := decode[documentParams](message)
		s.edit(message.Method, params)
	case "workspace/didChangeWorkspaceFolders":
		params, _ := decode[foldersParams](message)
		s.changeFolders(params)
	case "workspace/didChangeWatchedFiles":
		params, _ := decode[watchedFilesParams](message)
		if !slices.ContainsFunc(params.Changes, func(f folder) bool { return !strings.Contains(f.URI, "/.git/") }) {
			return
		}
	default:
		return
	}
	open := maps.Clone(s.documents)
	for _, w := range s.workspaces {
		if w.stop == nil {
			life, stop := context.WithCancel(ctx)
			w.stop = stop
			s.running.Go(func() { w.run(life, publisher{conn: conn, encoding: s.encoding, root: w.root}) })
		}
		w.request(open)
	}
}

func (s *server) edit(method string, params documentParams) {
	path := pathOf(params.TextDocument.URI)
	doc, isOpen := s.documents[path]
	switch {
	case path == "":
		return
	case method == "textDocument/didOpen":
		doc = document{uri: params.TextDocument.URI, text: params.TextDocument.Text}
		if !s.hasFolders {
			s.addFolder(load.RootOf(path))
		}
	case method == "textDocument/didChange" && isOpen:
		for _, change := range params.ContentChanges {
			doc.text = s.encoding.apply(doc.text, change)
		}
	case method == "textDocument/didClose":
		delete(s.documents, path)
		return
	default:
		return
	}
	s.edits++
	doc.edit = s.edits
	doc.version = params.TextDocument.Version
	s.documents[path] = doc
}

func (s *server) changeFolders(params foldersParams) {
	for _, f := range params.Event.Removed {
		if w := s.workspaces[pathOf(f.URI)]; w != nil && w.stop != nil {
			w.stop()
		}
		delete(s.workspaces, pathOf(f.URI))
	}
	for _, f := range params.Event.Added {
		s.addFolder(pathOf(f.URI))
	}
}

// addFolder passes over a folder that another holds.
func (s *server) addFolder(path string) {
	if path != "" && s.workspaceOf(path) == nil {
		s.workspaces[path] = newWorkspace(path, s.opts)
	}
}

// workspaceOf returns the innermost workspace that holds a path, or nil.
func (s *server) workspaceOf(path string) *workspace {
	var found *workspace
	for root, w := range s.workspaces {
		if holds(root, path) && (found == nil || len(root) > len(found.root)) {
			found = w
		}
	}
	return found
}
