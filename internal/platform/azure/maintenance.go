package azure

import (
	"slices"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// The rules of this file are from planned-maintenance.md.

// Maintenance says when Azure may carry out one kind of upgrade.
type Maintenance struct {
	// Name is as Azure spells it.
	Name       string
	Properties *tree.Node
}

func (c *compiler) readMaintenance() {
	known := []string{"default", "aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"}
	for _, item := range c.named(c.spec.Get("maintenance"), "maintenance configurations") {
		name := item.Get("name")
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name.Text) })
		if i < 0 {
			c.log.Error(code.AKSMaintenance, name.Pos, "AKS has no maintenance configuration named %s", name.Text).
				Hint("the name says what it schedules: use %s", display.Or(known)).Hint("%s", suggest.Hint(name.Text, known))
			c.maintenance = append(c.maintenance, Maintenance{Name: name.Text, Properties: item.Get("properties")})
			continue
		}
		m := Maintenance{Name: known[i], Properties: item.Get("properties")}
		c.checkSchedule(m)
		c.checkWindow(m.Properties.Get("maintenanceWindow"))
		c.maintenance = append(c.maintenance, m)
	}
}

func (c *compiler) checkSchedule(m Maintenance) {
	window := get(m.Properties, "maintenanceWindow")
	schedule := window.Get("schedule")
	kinds := schedule.Keys()
	switch {
	case window == nil && m.Name != "default":
		c.log.Error(code.AKSMaintenance, m.Properties.Pos, "%s needs a maintenanceWindow", m.Name).
			Hint("timeInWeek and notAllowedTime are only for the configuration named default")
	case !schedule.Is(tree.Map) || slices.ContainsFunc(schedule.Fields, func(f tree.Field) bool { return unknown(f.Value) }):
	case len(kinds) != 1:
		c.log.Error(code.AKSMaintenance, schedule.Pos, "a schedule is of one kind, and this has %d", len(kinds)).
			Hint("set one of daily, weekly, absoluteMonthly and relativeMonthly")
	case m.Name == "default" && kinds[0] != "weekly":
		c.log.Error(code.AKSMaintenance, schedule.Fields[0].Pos, "the configuration named default takes a weekly schedule, not %s", kinds[0]).
			Hint("the other kinds are for aksManagedAutoUpgradeSchedule and aksManagedNodeOSUpgradeSchedule")
	}
}

func (c *compiler) checkWindow(window *tree.Node) {
	c.readTime(window.Get("startTime"), "15:04", "a time from 00:00 to 23:59")
	const date = "a date such as 2027-01-31"
	c.readTime(window.Get("startDate"), time.DateOnly, date)
	for _, span := range window.Get("notAllowedDates").Elements() {
		start, startKnown := c.readTime(span.Get("start"), time.DateOnly, date)
		end, endKnown := c.readTime(span.Get("end"), time.DateOnly, date)
		if startKnown && endKnown && end.Before(start) {
			c.log.Error(code.AKSMaintenance, span.At("end"), "the dates end on %s, before they start on %s", span.Get("end").Text, span.Get("start").Text).
				Hint("swap them")
		}
	}
}

func (c *compiler) readTime(n *tree.Node, layout, wanted string) (time.Time, bool) {
	t, err := time.Parse(layout, n.Str())
	if err != nil && n.Is(tree.String) {
		c.log.Error(code.AKSMaintenance, n.Pos, "%q is not %s", n.Text, wanted).Hint("correct it")
	}
	return t, err == nil
}
