package slipway

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/emit/helmfile"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/load"
)

// ErrStale is Verify's error where the folder differs from what Build would write.
var ErrStale = errors.New("the output is not current")

// BuildResult is what Build did, or what Verify found that it would do.
type BuildResult struct {
	Report
	// Written, Removed and Kept are slash-separated paths from the output folder, in order.
	// Kept are an earlier build's files that are no longer wanted, but that someone has changed.
	Written, Removed, Kept []string
	// Unchanged counts the files that were right already, and were not touched.
	Unchanged int
	// Needs lists what each release must be given at install time.
	Needs []Need
	// Outputs lists what must be saved from Terraform before a release is installed.
	Outputs []SavedOutput
	// Secrets lists where Flux reads both of those, for the releases that it delivers.
	Secrets []ValuesSecret
}

// ValuesSecret is the Secret from which Flux reads some of a release's values.
type ValuesSecret struct {
	Cluster, Namespace, Release string
	// Secret is namespace/name. Keys has values.yaml for the external values, and outputs.json for the Terraform output.
	Secret string
	Keys   []string
}

// SavedOutput is the Terraform output that holds a release's !output values.
type SavedOutput struct {
	Cluster, Namespace, Release string
	// Name is the output's. File is where helmfile reads it as JSON: a slash-separated path from the output folder.
	Name, File string
}

// Need is the values of one release that are marked external.
type Need struct {
	Cluster, Namespace, Release string
	// Values are paths, such as database.password.
	Values []string
}

// File is a file of the output.
type File struct {
	// Path is from the output folder, with slashes.
	Path string
	Data []byte
}

// Files returns what Build would write, but for the build record. It refuses with ErrInput where the fleet has an error.
func (r *Result) Files() ([]File, error) {
	if err := r.usable(); err != nil {
		return nil, err
	}
	var files []File
	for _, f := range r.fleet.Files() {
		files = append(files, File{Path: f.Path, Data: slices.Clone(f.Data)})
	}
	return files, nil
}

// Build brings dir in step with the fleet. With any error it writes nothing. It replaces
// and removes only files that a build wrote. One dir mirrors one whole fleet, so
// it refuses a Result that was compiled for one cluster.
func (r *Result) Build(dir string) (BuildResult, error) { return r.build(dir, output.Write) }

// Verify is Build, but changes nothing: it returns ErrStale where Build would write, remove or keep a file.
func (r *Result) Verify(dir string) (BuildResult, error) {
	result, err := r.build(dir, output.Compare)
	if err == nil && len(result.Written)+len(result.Removed)+len(result.Kept) > 0 {
		err = ErrStale
	}
	return result, err
}

// Build compiles the fleet, and does what [Result.Build] does.
func (f *Fleet) Build(dir string, opts Options) (BuildResult, error) {
	r, err := f.compileFor("", opts, purpose{acting: true})
	if err != nil {
		return BuildResult{Report: r.Report()}, err
	}
	return r.Build(dir)
}

// Verify compiles the fleet, and does what [Result.Verify] does.
func (f *Fleet) Verify(dir string, opts Options) (BuildResult, error) {
	r, err := f.compileFor("", opts, purpose{acting: true})
	if err != nil {
		return BuildResult{Report: r.Report()}, err
	}
	return r.Verify(dir)
}

func (r *Result) build(dir string, apply func(string, []output.File) (output.Changes, error)) (BuildResult, error) {
	result := BuildResult{Report: r.report}
	if err := r.checkBuild(dir); err != nil {
		return result, err
	}
	changes, err := apply(dir, r.fleet.Files())
	result.Written = changes.Written
	result.Removed = changes.Removed
	result.Kept = changes.Kept
	result.Unchanged = changes.Unchanged
	result.Needs = r.needs()
	result.Outputs = r.savedOutputs()
	result.Secrets = r.valuesSecrets()
	return result, err
}

func (r *Result) checkBuild(dir string) error {
	if err := r.usable(); err != nil {
		return err
	}
	switch {
	case r.fleet.Selected() != "":
		return errors.New("a build of one cluster would remove the others' files; leave Options.Cluster empty")
	case r.fleet.Empty():
		return errors.New("there is nothing to build: the input declares no Chart and no Cluster")
	case dir == "":
		return errors.New("the output folder has no usable name")
	}
	// The input would be taken for output, and never read again.
	if file := load.FirstWithin(dir, r.fleet.Sources()); file != nil {
		return fmt.Errorf("the output folder %s holds the input %s; choose a folder of its own", dir, file.Name)
	}
	return nil
}

func (r *Result) needs() []Need {
	var needs []Need
	for _, c := range r.fleet.Clusters {
		for _, release := range c.Releases {
			overrides, _ := values.SplitOutputs(release.Overrides)
			if _, paths := values.SplitExternal(overrides); len(paths) > 0 {
				needs = append(needs, Need{c.Name, release.Namespace, release.Name, paths})
			}
		}
	}
	return needs
}

func (r *Result) savedOutputs() []SavedOutput {
	var saved []SavedOutput
	for _, c := range r.fleet.Clusters {
		for _, release := range c.Releases {
			if _, outputs := values.SplitOutputs(release.Overrides); outputs == nil {
				continue
			}
			saved = append(saved, SavedOutput{
				Cluster:   c.Name,
				Namespace: release.Namespace,
				Release:   release.Name,
				Name:      terraform.OutputName(release.Namespace, release.Name),
				File:      "clusters/" + c.Name + "/" + helmfile.OutputsPath(release.Namespace, release.Name),
			})
		}
	}
	return saved
}
