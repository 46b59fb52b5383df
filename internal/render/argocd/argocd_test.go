package argocd_test

import (
	"flag"
	"testing"

	"github.com/slipway/slipway/internal/testing/gitopstest"
)

var update = flag.Bool("update", false, "rewrite what the cases in testdata expect")

func TestCases(t *testing.T) { gitopstest.Expect(t, "testdata/cases.txtar", *update) }
