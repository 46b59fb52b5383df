package arm

import (
	"regexp"
	"sync"

	"github.com/slipway/slipway/internal/syntax/shape"
)

// The types of the resources around a cluster, with the API versions that [RelatedTypes] describes.
const (
	NetworkType     = "Microsoft.Network/virtualNetworks@2025-05-01"
	SubnetType      = "Microsoft.Network/virtualNetworks/subnets@2025-05-01"
	IdentityType    = "Microsoft.ManagedIdentity/userAssignedIdentities@2024-11-30"
	CredentialType  = "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials@2024-11-30"
	AssignmentType  = "Microsoft.Authorization/roleAssignments@2022-04-01"
	MaintenanceType = ClusterType + "/maintenanceConfigurations@2025-07-01"
	WorkspaceType   = "Microsoft.OperationalInsights/workspaces@2025-02-01"
	ActionGroupType = "Microsoft.Insights/actionGroups@2023-01-01"
)

// Related are the properties that a user may write for the resources around a cluster.
type Related struct {
	// Subnet lacks the address ranges, and takes another resource only by its ID.
	Subnet      *shape.Type
	Maintenance *shape.Type
	Workspace   *shape.Type
	ActionGroup *shape.Type
}

// RelatedTypes returns their schemas. They require nothing that Slipway fills in.
func RelatedTypes() *Related { return relatedTypes() }

var relatedTypes = sync.OnceValue(func() *Related {
	types := parseTable(subnetTable + maintenanceTable + workspaceTable + actionGroupTable)
	bound := func(t *shape.Type, least, most int64) {
		t.Min = &least
		t.Max = &most
	}
	bound(types["TimeInWeek"].Child("hourSlots").Elem, 0, 23)
	bound(types["Window"].Child("durationHours"), 4, 24)
	bound(types["Daily"].Child("intervalDays"), 1, 7)
	bound(types["Weekly"].Child("intervalWeeks"), 1, 4)
	bound(types["AbsoluteMonthly"].Child("intervalMonths"), 1, 6)
	bound(types["AbsoluteMonthly"].Child("dayOfMonth"), 1, 31)
	bound(types["RelativeMonthly"].Child("intervalMonths"), 1, 6)
	types["Window"].Child("utcOffset").Pattern = regexp.MustCompile(`^(-|\+)[0-9]{2}:[0-9]{2}$`)
	types["Window"].Child("startTime").Pattern = regexp.MustCompile(`^\d{2}:\d{2}$`)
	types["ActionGroup"].Child("groupShortName").Max = new(int64(12))
	return &Related{Subnet: types["Subnet"], Maintenance: types["Maintenance"], Workspace: types["Workspace"], ActionGroup: types["ActionGroup"]}
})

const subnetTable = `
Subnet
	defaultOutboundAccess bool
	delegations []Delegation
	natGateway Reference
	networkSecurityGroup Reference
	privateEndpointNetworkPolicies EndpointPolicies
	privateLinkServiceNetworkPolicies Switch
	routeTable Reference
	serviceEndpointPolicies []Reference
	serviceEndpoints []ServiceEndpoint
Reference
	id string required
Delegation
	name string required
	properties DelegationProperties required
DelegationProperties
	serviceName string required
ServiceEndpoint
	locations []string
	service string required
EndpointPolicies Disabled Enabled NetworkSecurityGroupEnabled RouteTableEnabled
Switch Disabled Enabled
`

const maintenanceTable = `
Maintenance
	maintenanceWindow Window
	notAllowedTime []TimeSpan
	timeInWeek []TimeInWeek
TimeInWeek
	day WeekDay
	hourSlots []int
TimeSpan
	end string
	start string
Window
	durationHours int required
	notAllowedDates []DateSpan
	schedule Schedule required
	startDate string
	startTime string required
	utcOffset string
DateSpan
	end string required
	start string required
Schedule
	absoluteMonthly AbsoluteMonthly
	daily Daily
	relativeMonthly RelativeMonthly
	weekly Weekly
Daily
	intervalDays int required
Weekly
	dayOfWeek WeekDay required
	intervalWeeks int required
AbsoluteMonthly
	dayOfMonth int required
	intervalMonths int required
RelativeMonthly
	dayOfWeek WeekDay required
	intervalMonths int required
	weekIndex WeekIndex required
WeekDay Friday Monday Saturday Sunday Thursday Tuesday Wednesday
WeekIndex First Fourth Last Second Third
`

const workspaceTable = `
Workspace
	defaultDataCollectionRuleResourceId string
	features Features
	forceCmkForQuery bool
	publicNetworkAccessForIngestion Switch
	publicNetworkAccessForQuery Switch
	replication Replication
	retentionInDays int
	sku WorkspaceSKU
	workspaceCapping Capping
Features
	clusterResourceId string
	disableLocalAuth bool
	enableDataExport bool
	enableLogAccessUsingOnlyResourcePermissions bool
	immediatePurgeDataOn30Days bool
Replication
	enabled bool
	location string
WorkspaceSKU
	capacityReservationLevel int
	name WorkspaceSKUName required
WorkspaceSKUName CapacityReservation Free LACluster PerGB2018 PerNode Premium Standalone Standard
Capping
	dailyQuotaGb number
`

const actionGroupTable = `
ActionGroup
	armRoleReceivers []RoleReceiver
	automationRunbookReceivers []RunbookReceiver
	azureAppPushReceivers []PushReceiver
	azureFunctionReceivers []FunctionReceiver
	emailReceivers []EmailReceiver
	enabled bool
	eventHubReceivers []EventHubReceiver
	groupShortName string
	itsmReceivers []ITSMReceiver
	logicAppReceivers []LogicAppReceiver
	smsReceivers []PhoneReceiver
	voiceReceivers []PhoneReceiver
	webhookReceivers []WebhookReceiver
RoleReceiver
	name string required
	roleId string required
	useCommonAlertSchema bool
RunbookReceiver
	automationAccountId string required
	isGlobalRunbook bool required
	name string
	runbookName string required
	serviceUri string
	useCommonAlertSchema bool
	webhookResourceId string required
PushReceiver
	emailAddress string required
	name string required
FunctionReceiver
	functionAppResourceId string required
	functionName string required
	httpTriggerUrl string required
	name string required
	useCommonAlertSchema bool
EmailReceiver
	emailAddress string required
	name string required
	useCommonAlertSchema bool
EventHubReceiver
	eventHubName string required
	eventHubNameSpace string required
	name string required
	subscriptionId string required
	tenantId string
	useCommonAlertSchema bool
ITSMReceiver
	connectionId string required
	name string required
	region string required
	ticketConfiguration string required
	workspaceId string required
LogicAppReceiver
	callbackUrl string required
	name string required
	resourceId string required
	useCommonAlertSchema bool
PhoneReceiver
	countryCode string required
	name string required
	phoneNumber string required
WebhookReceiver
	identifierUri string
	name string required
	objectId string
	serviceUri string required
	tenantId string
	useAadAuth bool
	useCommonAlertSchema bool
`
