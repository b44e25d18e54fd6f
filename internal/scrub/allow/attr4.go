package allow

import "math/bits"

// maxBitmapWords leaves room for 256 attributes, where NFSv4.2 has about 90.
const maxBitmapWords = 8

func (c *copier) bitmap() (words [maxBitmapWords]uint32) {
	for i := range c.upTo(maxBitmapWords) {
		words[i] = c.ahead()
		c.keep(4)
	}
	return words
}

func bitmap(c *copier) { c.bitmap() }

// fattr4 is a bitmap and the values that it names. They have no lengths, so none can be found after an unknown one.
func fattr4(c *copier) {
	words := c.bitmap()
	c.within(func(c *copier) {
		for i, mask := range words {
			for ; mask != 0; mask &= mask - 1 {
				if value := attributes[32*i+bits.TrailingZeros32(mask)]; value != nil {
					value(c)
				} else {
					unknown(c)
				}
			}
		}
	})
}

var (
	time4    = number(12)
	setTime4 = optional(time4)
	ace      = all(small, small, word, owner)
	pathname = array(name)

	retained, retain = all(hyper, optional(time4)), all(small, optional(hyper))
)

// attributes are those of RFC 8881, 7862, 8275, 8276 and 9754, by number.
var attributes = [32 * maxBitmapWords]field{
	0: bitmap, 1: small, 2: small, 3: hyper, 4: hyper, // supported_attrs, type, fh_expire_type, change, size
	5: small, 6: small, 7: small, 8: number(16), 9: small, // link_support to unique_handles
	10: word, 11: small, 12: array(ace), 13: small, // lease_time, rdattr_error, acl, aclsupport
	14: small, 15: small, 16: small, 17: small, 18: small, // archive to chown_restricted
	19: handle, 20: hyper, 21: hyper, 22: hyper, 23: hyper, // filehandle, fileid, files_avail to files_total
	24: all(pathname, array(array(host), pathname)),                           // fs_locations
	25: small, 26: small, 27: hyper, 28: word, 29: word, 30: hyper, 31: hyper, // hidden to maxwrite
	32: name, 33: small, 34: small, 35: word, 36: owner, 37: owner, // mimetype, mode, no_trunc, numlinks, owner, owner_group
	38: hyper, 39: hyper, 40: hyper, 41: hyper, 42: hyper, 43: hyper, 44: hyper, 45: hyper, 46: small, // the quotas, rawdev, the spaces, system
	47: time4, 48: setTime4, 49: time4, 50: time4, 51: time4, 52: time4, 53: time4, 54: setTime4, // time_access to time_modify_set
	55: hyper, 56: time4, 57: time4, // mounted_on_fileid, the delays of notifications
	58: all(small, array(ace)), 59: all(small, array(ace)), 60: number(16), // dacl, sacl, change_policy
	61: all(small, small, name, name, word, time4),                                 // fs_status
	62: array(small), 63: all(small, secret), 64: array(small), 65: word, 66: word, // fs_layout_type to layout_alignment
	67: all(small, word, pathname, array(array(word, secret, host), pathname)), // fs_locations_info
	68: array(small, bitmap, secret),                                           // mdsthreshold
	69: retained, 70: retain, 71: retained, 72: retain, 73: hyper,              // retention_get to retention_hold
	74: all(small, small), 75: bitmap, 76: small, 77: word, 78: hyper, 79: small, // mode_set_masked to change_attr_type
	80: all(small, small, name), 81: all(small, small), 82: small, // sec_label, mode_umask, xattr_support
	83: small, 84: time4, 85: time4, 86: times(5, bitmap), // offline, the delegated times, open_arguments
}
