package slipway_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func inMemory(t *testing.T, dir string) fstest.MapFS {
	fsys := fstest.MapFS{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		fsys[path] = &fstest.MapFile{Data: data}
		return err
	}))
	return fsys
}

func loadFS(t *testing.T, fsys fs.FS) *slipway.Fleet {
	t.Helper()
	fleet := &slipway.Fleet{}
	must(t, fleet.LoadFS(fsys))
	return fleet
}

func TestAWholeFleetFromMemory(t *testing.T) {
	dir := filepath.Join(testenv.Root(), "examples", "fleet")
	dist := t.TempDir()
	_, err := load(t, dir).Build(dist, slipway.Options{})
	must(t, err)
	want := inMemory(t, dist)
	rendered, _, err := load(t, dir).Render("prod", "", slipway.Options{})
	must(t, err)

	fsys := inMemory(t, dir)
	t.Chdir(t.TempDir())
	result, err := loadFS(t, fsys).Compile(t.Context(), slipway.Options{Strict: true})
	must(t, err)
	// From here on there is nothing to compile again.
	clear(fsys)

	files, err := result.Files()
	must(t, err)
	for _, f := range files {
		if want[f.Path] == nil || !bytes.Equal(f.Data, want[f.Path].Data) {
			t.Errorf("%s differs from the build on disk", f.Path)
		}
	}
	fleettest.Expect(t, "files, with the build record", len(files)+1, fmt.Sprint(len(want)))
	_, err = result.Verify(dist)
	must(t, err)

	got, err := result.Render("prod", "")
	must(t, err)
	fleettest.Expect(t, "Render", string(got), string(rendered))
	objects, err := result.Objects("prod")
	must(t, err)
	joined := "# Release cert-manager/cert-manager is left out, since its chart is not vendored: run slipway vendor, or give it manifests.\n"
	for _, o := range objects {
		joined += fmt.Sprintf("---\n# Release: %s\n%s", o.Release, o.YAML())
	}
	fleettest.Expect(t, "Objects", joined, string(rendered))
	fleettest.Expect(t, "Fit", len(result.Fit()), fmt.Sprint(len(result.ClusterNames())))
	inventory, err := result.Inventory("edge")
	must(t, err)
	fleettest.Expect(t, "Inventory", inventory.Nodes[0].Name, "edge-1")
}

func TestWhatFilesNameComesFromTheirFileSystem(t *testing.T) {
	t.Chdir(t.TempDir())
	fleet := loadFS(t, fleettest.Files{
		"app/chart.yaml":  fleettest.Declare("Chart", "app", "version: 1.0.0") + fleettest.Object("v1", "ConfigMap", "a", "data: {a: !file a.txt}"),
		"app/a.txt":       "from memory",
		"rendered/b.yaml": fleettest.Object("v1", "ConfigMap", "b", ""),
		"clusters/c.yaml": fleettest.Declare("Cluster", "c", "eks: {}, releases: [{chart: app}, {chart: x, repository: 'oci://example.com', version: 1.0.0, manifests: ../rendered}]"),
	}.FS())
	out, _, err := fleet.Render("", "", slipway.Options{Strict: true})
	if err != nil || !strings.Contains(string(out), "a: from memory") || !strings.Contains(string(out), "name: b") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAResultRefusesWhatWouldLoseSomething(t *testing.T) {
	two := fleettest.Declare("Cluster", "a", "eks: {}") + fleettest.Declare("Cluster", "b", "eks: {}")
	typo := fleettest.Declare("Cluster", "a", "eks: {}, contxt: a")
	build := func(r *slipway.Result) error {
		_, err := r.Build(t.TempDir())
		return err
	}
	render := func(cluster string) func(*slipway.Result) error {
		return func(r *slipway.Result) error {
			_, err := r.Render(cluster, "")
			return err
		}
	}
	for _, c := range []struct {
		text string
		opts slipway.Options
		ask  func(*slipway.Result) error
		want string
	}{
		{two, slipway.Options{Cluster: "a"}, build, "a build of one cluster would remove the others' files; leave Options.Cluster empty"},
		{two, slipway.Options{Cluster: "a"}, render("b"), "the fleet was compiled for cluster a alone, not for b"},
		{two, slipway.Options{}, render(""), "name a cluster with --cluster: the input has a and b"},
		{typo, slipway.Options{}, build, "the fleet has mistakes"},
		{typo, slipway.Options{Ignore: []diag.Code{"schema/unknown-field"}}, build,
			"the fleet has mistakes: this one is silenced, but leaves part of the input unread: in:2:78: error[schema/unknown-field]: spec has no field contxt"},
	} {
		result, _ := read(t, c.text).Compile(t.Context(), c.opts)
		fleettest.Expect(t, c.text, c.ask(result), c.want)
	}
}

// countdown is a context that ends once it has been asked a number of times, so that no test depends on a clock.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestACompileCanBeCancelledAnywhere(t *testing.T) {
	fsys := inMemory(t, filepath.Join(testenv.Root(), "examples", "fleet"))
	cancelled := 0
	for after := int64(0); ; after += 1 + after/8 {
		ctx := &countdown{Context: t.Context()}
		ctx.left.Store(after)
		fleet := loadFS(t, fsys)
		result, err := fleet.Compile(ctx, slipway.Options{})
		if err == nil {
			break
		}
		if result != nil || !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d steps the error is %v", after, err)
		}
		cancelled++
		if report, err := fleet.Check(slipway.Options{Strict: true}); err != nil {
			t.Fatalf("a compile that ended after %d steps spoils the next:\n%s", after, report.Diagnostics)
		}
	}
	if cancelled < 10 {
		t.Errorf("the context is asked at only %d places", cancelled)
	}
}
