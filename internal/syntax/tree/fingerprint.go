package tree

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"sync"
)

// Fingerprint stands for a tree's content and positions, within one process. Two that differ share one with a chance of 1 in 2^64.
type Fingerprint uint64

var seed = sync.OnceValue(maphash.MakeSeed)

// Fingerprint returns that of the tree, which may be nil.
func (n *Node) Fingerprint() Fingerprint {
	if n == nil {
		return 0
	}
	w := fingerprinter{bytes: make([]byte, 0, 2048)}
	w.node(n)
	return Fingerprint(maphash.Bytes(seed(), w.bytes))
}

type fingerprinter struct {
	bytes []byte
	// file is that of the last position. It is written only where it changes.
	file string
}

func (w *fingerprinter) node(n *Node) {
	w.numbers(int(n.Kind), bit(n.Plain), bit(n.Defaulted), len(n.Items), len(n.Fields))
	w.text(n.Tag)
	w.text(n.Text)
	w.pos(n.Pos)
	for _, item := range n.Items {
		w.node(item)
	}
	for _, f := range n.Fields {
		w.text(f.Key)
		w.pos(f.Pos)
		w.node(f.Value)
	}
}

func (w *fingerprinter) pos(at Pos) {
	isNewFile := at.File != w.file
	w.numbers(int(at.Line), int(at.Column), int(at.EndLine), int(at.EndColumn), bit(at.Incidental), bit(at.Via != nil), bit(isNewFile))
	if isNewFile {
		w.file = at.File
		w.text(at.File)
	}
	if at.Via != nil {
		w.pos(*at.Via)
	}
}

func (w *fingerprinter) text(s string) {
	w.numbers(len(s))
	w.bytes = append(w.bytes, s...)
}

func (w *fingerprinter) numbers(all ...int) {
	for _, number := range all {
		w.bytes = binary.AppendUvarint(w.bytes, uint64(number))
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// Identical reports whether two trees have the same content and positions. It is quick where they share their parts.
func Identical(a, b *Node) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	alike := a.Kind == b.Kind && a.Plain == b.Plain && a.Defaulted == b.Defaulted && a.Tag == b.Tag && a.Text == b.Text && samePos(&a.Pos, &b.Pos)
	sameField := func(f, g Field) bool { return f.Key == g.Key && samePos(&f.Pos, &g.Pos) && Identical(f.Value, g.Value) }
	return alike && slices.EqualFunc(a.Items, b.Items, Identical) && slices.EqualFunc(a.Fields, b.Fields, sameField)
}

func samePos(a, b *Pos) bool {
	if a == nil || b == nil {
		return a == b
	}
	withOtherVia := *a
	withOtherVia.Via = b.Via
	return withOtherVia == *b && samePos(a.Via, b.Via)
}
