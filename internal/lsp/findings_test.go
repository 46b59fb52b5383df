package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/lsptest"
)

func TestATaintMarksAWorkloadInAnotherFile(t *testing.T) {
	e := start(t)
	fleettest.Expect(t, "at first", brief(e.set("fleet/profiles.yaml", e.saved["fleet/profiles.yaml"])), "")

	shown := e.set("fleet/profiles.yaml", e.edited("fleet/profiles.yaml", "  labels:", "  taints: [{key: gpu, effect: NoSchedule}]\n  labels:"))
	if len(shown["fleet/shop/web.yaml"]) != 1 {
		t.Fatal(brief(shown))
	}
	d := shown["fleet/shop/web.yaml"][0]
	fleettest.Expect(t, "message", d.Message, "Deployment web can run on no node pool of cluster prod\nhint: to run on batch, add the toleration {key: gpu, operator: Exists, effect: NoSchedule}")
	fleettest.Expect(t, "link", filepath.Base(d.CodeDescription.Href), "rules.md#fit")
	fleettest.Expect(t, "related", e.Path(d.RelatedInformation[0].Location.URI), "fleet/profiles.yaml")
	fleettest.Expect(t, "its range", d.RelatedInformation[0].Location.Range, "{{4 11} {4 41}}")

	// Closing the file drops its unsaved text.
	must(t, e.Notify(t.Context(), "textDocument/didClose", lsptest.Object{"textDocument": lsptest.Object{"uri": e.URI("fleet/profiles.yaml")}}))
	fleettest.Expect(t, "at last", brief(e.set("plain/backup.yaml", e.saved["plain/backup.yaml"])), "")
}

func TestColumnsAreCountedAsTheClientAsks(t *testing.T) {
	const text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a},\r\n data: {a: é😀}, date: {}}\r\n"
	for encoding, column := range map[string]int{"utf-8": 20, "utf-16": 17, "utf-32": 16, "ebcdic": 17} {
		e := start(t, encoding)
		const path = "plain/never saved é.yaml"
		shown := e.set(path, text)
		typo := lsptest.Range{Start: lsptest.Position{Line: 1, Character: column}, End: lsptest.Position{Line: 1, Character: column + 4}}
		if len(shown[path]) != 1 || shown[path][0].Range != typo {
			t.Fatalf("%s: %s", encoding, brief(shown))
		}
		must(t, e.Change(t.Context(), path, lsptest.Object{"range": typo, "text": "binaryData"}))
		shown, err := e.Await(path)
		must(t, err)
		fleettest.Expect(t, encoding, brief(shown), "")
	}
}

func TestChangesOnTheDiskAreSeen(t *testing.T) {
	e := start(t)
	touch := func() string { return brief(e.set("plain/backup.yaml", e.saved["plain/backup.yaml"])) }
	touch()
	template := filepath.Join(e.dir, "native", "db", "templates", "more.yaml")
	must(t, os.WriteFile(template, []byte("{{ .Values.port | nonsense }}\n"), 0o644))
	if got := touch(); !strings.HasPrefix(got, "native/db/templates/more.yaml:1:") {
		t.Errorf("with a new template: %s", got)
	}
	must(t, os.Remove(template))
	fleettest.Expect(t, "without it", touch(), "")
}

func TestRequestsOutOfTurnAreRefused(t *testing.T) {
	e := start(t)
	for method, want := range map[string]string{"initialize": "-32600", "textDocument/rename": "-32601", "textDocument/hover": "-32602"} {
		if err := e.Call(t.Context(), method, []int{1}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", method, err)
		}
	}
}
