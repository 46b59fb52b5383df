package lsp

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/assist"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/load"
)

// workspace checks one folder, one state of it at a time.
type workspace struct {
	root string
	// stop ends run. It is nil until that has begun.
	stop context.CancelFunc
	wake chan struct{}

	// compiling is held while the session or its files are in use.
	compiling sync.Mutex
	unsaved   load.Unsaved
	session   *compile.Session

	mu sync.Mutex
	// open is the latest state to check, and cancel ends the check of an earlier one.
	open   map[string]document
	cancel context.CancelFunc
	// settled is closed once the latest state has been checked.
	settled chan struct{}
	index   *assist.Index
	// shown has the findings that the editor shows, by file.
	shown map[string]shownFile
}

func newWorkspace(root string, opts compile.Options) *workspace {
	w := &workspace{root: root, wake: make(chan struct{}, 1), cancel: func() {}, index: &assist.Index{}}
	w.session = compile.NewSession(root, &w.unsaved, opts)
	return w
}

func holds(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

// request asks for a check of the folder with these documents, in place of any that is under way.
func (w *workspace) request(open map[string]document) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open = open
	w.cancel()
	if w.settled == nil {
		w.settled = make(chan struct{})
	}
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// run checks each state that is asked for, until ctx is done. Then it takes its findings back.
func (w *workspace) run(ctx context.Context, p publisher) {
	for {
		select {
		case <-ctx.Done():
			p.publish(context.WithoutCancel(ctx), w.shown, nil)
			return
		case <-w.wake:
		}
		current, cancel := context.WithCancel(ctx)
		w.mu.Lock()
		w.cancel = cancel
		open := w.open
		w.mu.Unlock()

		var failure error
		fault := guarded(func() { failure = w.check(current, open, &p) })
		if current.Err() == nil {
			p.complain(ctx, cmp.Or(fault, failure))
		}
		w.settle(current)
		cancel()
	}
}

func (w *workspace) check(ctx context.Context, open map[string]document, p *publisher) error {
	w.compiling.Lock()
	defer w.compiling.Unlock()
	texts := map[string]string{}
	for path, doc := range open {
		texts[path] = doc.text
	}
	w.unsaved.Set(texts)
	fleet, err := w.session.Compile(ctx)
	if err != nil {
		return err
	}
	findings := fleet.Diagnostics(false)
	shown := p.convert(findings, newTexts(open, fleet.Loader()))
	if ctx.Err() != nil {
		return nil
	}
	earlier := w.shown
	index := w.index.Next(fleet, findings.Count(diag.Error) > 0)
	w.mu.Lock()
	w.index = index
	w.shown = shown
	w.mu.Unlock()
	p.publish(context.WithoutCancel(ctx), earlier, shown)
	return nil
}

// settle lets the waiting questions go on, unless a later state has been asked for.
func (w *workspace) settle(current context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if current.Err() == nil && len(w.wake) == 0 && w.settled != nil {
		close(w.settled)
		w.settled = nil
	}
}

// await returns once the latest state has been checked, or ctx is done.
func (w *workspace) await(ctx context.Context) {
	w.mu.Lock()
	settled := w.settled
	w.mu.Unlock()
	if settled == nil {
		return
	}
	select {
	case <-settled:
	case <-ctx.Done():
	}
}

// latest returns the outcome of the last check that ended. A nil workspace knows nothing.
func (w *workspace) latest() (*assist.Index, map[string]shownFile) {
	if w == nil {
		return &assist.Index{}, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.index, w.shown
}
