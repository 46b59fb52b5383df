package azure

import (
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/shape"
)

// ShapeAt returns the type of an aks block at a built-in API version, or else at the newest.
func ShapeAt(apiVersion string) *shape.Type {
	if schema := arm.Builtin(apiVersion); schema != nil {
		return blockType(schema.Body)
	}
	return Shape()
}
