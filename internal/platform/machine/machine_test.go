package machine_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/testing/testenv"
)

func TestSizes(t *testing.T) {
	for _, c := range []struct {
		read       func(string) (machine.Size, bool)
		name, want string
	}{
		{machine.AWS, "m6i.xlarge", "{4 16384 0  amd64}"},
		{machine.AWS, "t4g.small", "{2 2048 0  arm64}"},
		{machine.AWS, "c7i.metal-24xl", "{96 196608 0  amd64}"},
		{machine.AWS, "g5.12xlarge", "{48 196608 4 nvidia.com amd64}"},
		{machine.AWS, "g4ad.xlarge", "{4 16384 1 amd.com amd64}"},
		{machine.AWS, "zz9.large", "unknown"},
		{machine.AWS, "m6i.huge", "unknown"},
		{machine.AWS, "m7i.metal", "unknown"},
		{machine.AWS, "", "unknown"},
		{machine.Azure, "Standard_D4s_v5", "{4 16384 0  amd64}"},
		{machine.Azure, "standard_d4pds_v5", "{4 16384 0  arm64}"},
		{machine.Azure, "Standard_DS3_v2", "{4 14336 0  amd64}"},
		{machine.Azure, "Standard_E8-4ds_v5", "{4 65536 0  amd64}"},
		{machine.Azure, "Standard_NC48ads_A100_v4", "{48 450560 2 nvidia.com amd64}"},
		{machine.Azure, "Standard_D4s_v9", "unknown"},
		{machine.Azure, "Standard_D99999999999999999999s_v5", "unknown"},
		{machine.Azure, "D4s_v5", "unknown"},
	} {
		got := "unknown"
		if size, known := c.read(c.name); known {
			got = fmt.Sprint(size)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAzureDisks(t *testing.T) {
	for name, want := range map[string]string{
		"Standard_DS2_v2":   "86 true, 0 false, false",
		"Standard_D4s_v3":   "100 true, 8 true, false",
		"Standard_E2bds_v5": "75 true, 4 true, false",
		"Standard_D2_v3":    "0 true, 4 true, true",
		"Standard_D4ds_v6":  "0 false, 0 false, false",
	} {
		ephemeral := fmt.Sprint(machine.EphemeralOSDisk(name))
		data := fmt.Sprint(machine.DataDisks(name))
		if got := fmt.Sprintf("%s, %s, %t", ephemeral, data, machine.LacksPremiumStorage(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// TestAgainstTheAutoscalersTables holds the rules to the cluster autoscaler's tables of sizes.
func TestAgainstTheAutoscalersTables(t *testing.T) {
	// The table gives a constrained size the vCPUs of its parent.
	constrained := regexp.MustCompile(`^Standard_[A-Z]+\d+-(\d+)`)
	for file, read := range map[string]func(string) (machine.Size, bool){"aws.csv": machine.AWS, "azure.csv": machine.Azure} {
		f, err := os.Open(testenv.Data(t, "machines", file))
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(f).ReadAll()
		if closing := f.Close(); err != nil || closing != nil {
			t.Fatal(err, closing)
		}
		rows = rows[1:]
		known := 0
		for _, row := range rows {
			size, ok := read(row[0])
			if !ok {
				continue
			}
			known++
			if active := constrained.FindStringSubmatch(row[0]); active != nil {
				row[1] = active[1]
			}
			if got := fmt.Sprint([]any{row[0], size.VCPUs, size.MemoryMiB, size.GPUs, size.Arch}); got != fmt.Sprint(row) {
				t.Errorf("got %s, want %s", got, row)
			}
		}
		t.Logf("%s: %d of %d rows are known", file, known, len(rows))
		if known*100 < len(rows)*95 {
			t.Errorf("%s: fewer than 95%% of the rows are known", file)
		}
	}
}
