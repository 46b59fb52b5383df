package suggest_test

import (
	"fmt"
	"testing"

	"github.com/slipway/slipway/internal/report/suggest"
)

func TestManyWordsFindEachKindOfSlip(t *testing.T) {
	words := suggest.Among(func() []string {
		var all []string
		for i := range 1000 {
			all = append(all, fmt.Sprint("settingNumber", i))
		}
		return all
	})
	for _, typed := range []string{"settnigNumber77", "setingNumber77", "settinggNumber77", "sattingNumber77", "setting_number77"} {
		if got := words.Closest(typed); got != "settingNumber77" {
			t.Errorf("%s gives %q", typed, got)
		}
	}
	if got := words.Hint("other"); got != "" {
		t.Errorf("a word that is near none gives %q", got)
	}
}
