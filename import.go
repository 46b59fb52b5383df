package slipway

import (
	"context"
	"fmt"
	"io"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/platform/azure/adopt"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/display"
)

// ImportOptions adjust ImportAKS. The zero value is ready.
type ImportOptions struct {
	// Name is the Cluster's. The default is its name in Azure.
	Name string
	// APIVersion is one of aks.Versions. The default is the newest.
	APIVersion string
	// Reader is read in place of the file, which then only names it.
	Reader io.Reader
}

// ImportAKS reads a cluster as Azure's API or az aks show returns it, and returns a Cluster with
// adopt: true as YAML. The diagnostics say what was left out. With ErrInput there is no Cluster.
func ImportAKS(ctx context.Context, file string, opts ImportOptions) ([]byte, diag.List, error) {
	schema := arm.Newest()
	if opts.APIVersion != "" {
		schema = arm.Builtin(opts.APIVersion)
	}
	if schema == nil {
		return nil, nil, fmt.Errorf("API version %q is not built in: use %s", opts.APIVersion, display.Or(arm.Versions()))
	}
	if opts.Name != "" && !catalog.IsSafeName(opts.Name) {
		return nil, nil, fmt.Errorf("%q cannot be the name of a Cluster", opts.Name)
	}
	input, err := openImport(ctx, file, opts.Reader)
	if err != nil {
		return nil, nil, err
	}
	log := report.New()
	document := adopt.File(ctx, input, opts.Name, schema, log)
	// The diagnostics have no excerpts, since the file may hold secrets.
	diagnostics := log.Diagnostics(report.Options{})
	if document == nil {
		return nil, diagnostics, ErrInput
	}
	return document, diagnostics, nil
}

func openImport(ctx context.Context, file string, reader io.Reader) (*load.File, error) {
	var files load.Loader
	if reader == nil {
		return files.OpenFile(ctx, file)
	}
	if err := files.AddStream(file, reader); err != nil {
		return nil, err
	}
	return files.Entries[0].File, nil
}
