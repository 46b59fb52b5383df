package diff_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/slipway/slipway/internal/testing/difftest"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata")

func TestPlans(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("there are no cases:", err)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) { difftest.ExpectPlans(t, archive, *update) })
	}
}
