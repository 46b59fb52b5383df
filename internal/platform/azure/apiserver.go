package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	maxSubzone = 32
	// smallestAPISubnet is the longest prefix of the API server's subnet.
	smallestAPISubnet = 28
)

// checkPrivateCluster follows private-clusters.md.
func (c *compiler) checkPrivateCluster() {
	access := get(c.properties, "apiServerAccessProfile")
	private := get(access, "enablePrivateCluster")
	zone := get(access, "privateDNSZone")
	publicName := access.Get("enablePrivateClusterPublicFQDN")
	none := strings.EqualFold(zone.Str(), "none")
	custom := zone.Str() != "" && !none && !strings.EqualFold(zone.Text, "system")

	switch {
	case off(private) && custom:
		c.log.Warn(code.AKSPrivateCluster, zone.Pos, "privateDNSZone is for a private cluster, and this is none").Hint("set enablePrivateCluster: true, or remove it")
	case off(private) && publicName.True():
		c.log.Warn(code.AKSPrivateCluster, publicName.Pos, "enablePrivateClusterPublicFQDN is for a private cluster, and this is none").
			Hint("set enablePrivateCluster: true, or remove it")
	case private.True() && none && disabled(publicName):
		c.clash(code.AKSPrivateCluster, zone, publicName, "with privateDNSZone none and no public FQDN, the API server has no name at all").
			Hint("use privateDNSZone: system, or set enablePrivateClusterPublicFQDN: true")
	case custom:
		c.checkPrivateZone(zone)
	}

	if subdomain := c.properties.Get("fqdnSubdomain"); subdomain.Str() != "" && !custom && !unknown(zone) {
		c.refuse(code.AKSPrivateCluster, subdomain.Pos, "fqdnSubdomain is only for a private cluster with a DNS zone of your own").
			Hint("use dnsPrefix, or set apiServerAccessProfile.privateDNSZone to the zone's ID")
	}
}

func (c *compiler) checkPrivateZone(zone *tree.Node) {
	if !strings.EqualFold(parseResourceID(zone.Text).kind, "Microsoft.Network/privateDnsZones") {
		c.refuse(code.AKSPrivateCluster, zone.Pos, "privateDNSZone %q is neither system, none nor the ID of a private DNS zone", zone.Text).
			Hint("write /subscriptions/SUBSCRIPTION/resourceGroups/GROUP/providers/Microsoft.Network/privateDnsZones/NAME, or a !var")
		return
	}
	c.needUserAssigned(zone, "a private DNS zone of your own")

	// The name is [SUBZONE.]privatelink.REGION and the cloud's suffix, which is azmk8s.io only in the public one.
	name := zone.Text[strings.LastIndexByte(zone.Text, '/')+1:]
	labels := strings.Split(strings.ToLower(name), ".")
	link := max(slices.Index(labels, "privatelink"), slices.Index(labels, "private"))
	const hint = "name the zone privatelink.REGION.azmk8s.io, perhaps with a subzone before it; with VNet integration, private.REGION.azmk8s.io"
	switch {
	case link < 0 || len(labels) < link+4:
		c.refuse(code.AKSPrivateCluster, zone.Pos, "AKS cannot use a private DNS zone named %s", name).Hint(hint)
	case c.region() != "" && labels[link+1] != c.region():
		c.clash(code.AKSPrivateCluster, zone, c.spec.Get("location"), "the private DNS zone %s is not for the cluster's region, %s", name, c.region()).Hint(hint)
	case link == 1 && len(labels[0]) > maxSubzone:
		c.refuse(code.AKSPrivateCluster, zone.Pos, "the subzone %s has %d characters, and Azure allows %d", labels[0], len(labels[0]), maxSubzone).Hint("shorten it")
	}
}

// checkVNetIntegration follows api-server-vnet-integration.md, and the API's description of subnetId.
func (n network) checkVNetIntegration(subnets []addressRange) {
	access := n.properties.Get("apiServerAccessProfile")
	enabled := access.Get("enableVnetIntegration")
	id := access.Get("subnetId")
	if !given(id) {
		if enabled.True() && n.nodeSubnet() != nil {
			n.refuse(code.AKSAPIServer, enabled.Pos, "in a network of your own, the API server needs a subnet").
				Hint("set subnet or subnetId beside this, to a /28 or larger that holds nothing else")
		}
		return
	}
	if off(enabled) && !n.automatic() {
		n.log.Warn(code.AKSAPIServer, id.Pos, "the API server's subnet has no use without enableVnetIntegration").Hint("set enableVnetIntegration: true, or remove it")
		return
	}
	if refused(id) {
		return
	}
	for _, p := range n.pools {
		for _, key := range []string{"vnetSubnetID", "podSubnetID"} {
			if used := p.node.Get(key); idKey(used) == idKey(id) {
				n.clash(code.AKSAPIServer, id, used, "the API server's subnet can hold nothing else, and %s uses it", p).Hint("give the API server a /28 of its own")
				return
			}
		}
	}
	for _, s := range subnets {
		if idKey(s.id) == idKey(id) && s.is4() && s.Bits() > smallestAPISubnet {
			n.refuse(code.AKSCapacity, s.pos, "%s is too small for the API server", s).Hint("use a /%d or larger", smallestAPISubnet)
		}
	}
}
