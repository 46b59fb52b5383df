package aks

// Maintenance says when Azure may carry out one kind of upgrade.
type Maintenance struct {
	Name       MaintenanceName       `json:"name,omitempty"`
	Properties MaintenanceProperties `json:"properties,omitzero"`
}

// MaintenanceName says what a [Maintenance] schedules.
type MaintenanceName string

// The maintenance configurations: for AKS's own weekly releases, for the cluster's upgrade channel, and for the nodes'.
const (
	ReleaseMaintenance MaintenanceName = "default"
	ClusterMaintenance MaintenanceName = "aksManagedAutoUpgradeSchedule"
	NodeOSMaintenance  MaintenanceName = "aksManagedNodeOSUpgradeSchedule"
)

// MaintenanceProperties are ARM's. [Cluster.Set] reaches the deprecated timeInWeek and notAllowedTime.
type MaintenanceProperties struct {
	MaintenanceWindow MaintenanceWindow `json:"maintenanceWindow,omitzero"`
}

// MaintenanceWindow is a time that recurs.
type MaintenanceWindow struct {
	Schedule Schedule `json:"schedule,omitzero"`
	// StartTime is like "01:00", and UTCOffset like "+05:30".
	StartTime string `json:"startTime,omitempty"`
	UTCOffset string `json:"utcOffset,omitempty"`
	// DurationHours is 4 to 24.
	DurationHours int `json:"durationHours,omitempty"`
	// StartDate is like "2027-01-31".
	StartDate       string     `json:"startDate,omitempty"`
	NotAllowedDates []DateSpan `json:"notAllowedDates,omitempty"`
}

// DateSpan runs from one date to another, each like "2027-01-31".
type DateSpan struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

// Schedule says on which days a window opens. Set one field.
type Schedule struct {
	Daily           DailySchedule           `json:"daily,omitzero"`
	Weekly          WeeklySchedule          `json:"weekly,omitzero"`
	AbsoluteMonthly AbsoluteMonthlySchedule `json:"absoluteMonthly,omitzero"`
	RelativeMonthly RelativeMonthlySchedule `json:"relativeMonthly,omitzero"`
}

// DailySchedule is like "every 3 days".
type DailySchedule struct {
	IntervalDays int `json:"intervalDays,omitempty"`
}

// WeeklySchedule is like "every 2 weeks on Sunday".
type WeeklySchedule struct {
	IntervalWeeks int    `json:"intervalWeeks,omitempty"`
	DayOfWeek     string `json:"dayOfWeek,omitempty"`
}

// AbsoluteMonthlySchedule is like "every month on the 15th".
type AbsoluteMonthlySchedule struct {
	IntervalMonths int `json:"intervalMonths,omitempty"`
	DayOfMonth     int `json:"dayOfMonth,omitempty"`
}

// RelativeMonthlySchedule is like "every month on the first Monday".
type RelativeMonthlySchedule struct {
	IntervalMonths int `json:"intervalMonths,omitempty"`
	// WeekIndex is "First", "Second", "Third", "Fourth" or "Last".
	WeekIndex string `json:"weekIndex,omitempty"`
	DayOfWeek string `json:"dayOfWeek,omitempty"`
}
