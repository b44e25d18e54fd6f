package decode

// Auth is how a call is authenticated and its body protected.
type Auth uint8

// The kinds of authentication. Later releases may add more.
const (
	AuthNone         Auth = iota
	AuthSys               // a user ID that the server takes on trust
	AuthOther             // another flavor, or a credential that could not be read
	AuthGSS               // krb5
	AuthGSSIntegrity      // krb5i
	AuthGSSPrivacy        // krb5p: the body is encrypted
	AuthGSSControl        // sets up or destroys a security context
	AuthTLS               // asks whether the server speaks TLS
)

// Numbers from RFC 5531, RFC 2203 and RFC 9289.
const (
	rpcVersion = 2

	messageCall  = 0
	messageReply = 1

	flavorAt     = 24 // the offset in a call of the credential's flavor
	credentialAt = 32 // and of its body

	flavorNone = 0
	flavorSys  = 1
	flavorGSS  = 6
	flavorTLS  = 7

	gssData             = 0
	gssServiceNone      = 1
	gssServiceIntegrity = 2
	gssServicePrivacy   = 3
)

// Header is the part of a call that comes before its arguments.
type Header struct {
	_ struct{} // so that literals name their fields, and more can be added

	XID       uint32
	Program   Program
	Version   uint32
	Procedure uint32
	UID       uint32 // valid if Auth is AuthSys
	Auth      Auth
	Groups    uint8 // how many further groups an AuthSys credential lists; it has room for 16
}

// ParseHeader reads a call's header into h, and returns the offset of the arguments.
// If the record is cut, the error is ErrShort and the fields before the cut are set.
func ParseHeader(h *Header, record []byte) (args int, err error) {
	*h = Header{XID: wordAt(record, 0), Auth: AuthOther}
	if wordAt(record, 4) != messageCall || len(record) >= 12 && wordAt(record, 8) != rpcVersion {
		return 0, ErrMalformed
	}
	h.Program, h.Version, h.Procedure = Program(wordAt(record, 12)), wordAt(record, 16), wordAt(record, 20)
	size := wordAt(record, credentialAt-4)
	if size > maxAuth {
		return 0, ErrMalformed
	}
	if len(record) >= credentialAt { // A credential that is cut may still hold the user.
		h.readCredential(wordAt(record, flavorAt), record[credentialAt:min(credentialAt+int(size), len(record))])
	}
	verifierAt := credentialAt + padded(int(size)) + 8
	size = wordAt(record, verifierAt-4)
	if size > maxAuth {
		return 0, ErrMalformed
	}
	args = verifierAt + padded(int(size))
	if args > len(record) {
		return 0, ErrShort
	}
	return args, nil
}

func (h *Header) readCredential(flavor uint32, body []byte) {
	switch flavor {
	case flavorNone:
		h.Auth = AuthNone
	case flavorSys: // The user follows a stamp and the machine's name.
		if uidAt := 8 + padded(int(min(wordAt(body, 4), maxAuth))); uidAt+4 <= len(body) {
			h.Auth, h.UID, h.Groups = AuthSys, wordAt(body, uidAt), uint8(min(wordAt(body, uidAt+8), maxAuth/4))
		}
	case flavorGSS:
		h.Auth = gssAuth(&cursor{data: body})
	case flavorTLS:
		h.Auth = AuthTLS
	}
}

func gssAuth(c *cursor) Auth {
	c.take(4) // version
	if c.uint32() != gssData {
		return AuthGSSControl
	}
	c.take(4) // sequence number
	switch c.uint32() {
	case gssServiceNone:
		return AuthGSS
	case gssServiceIntegrity:
		return AuthGSSIntegrity
	case gssServicePrivacy:
		return AuthGSSPrivacy
	}
	return AuthOther
}

// skipAuth steps over a credential or a verifier, and returns its flavor.
func skipAuth(c *cursor) uint32 {
	flavor := c.uint32()
	c.opaque(maxAuth)
	return flavor
}

// unwrap steps over what the authentication puts in front of a body.
func (h *Header) unwrap(c *cursor) {
	if h.Auth == AuthGSSIntegrity {
		c.take(8) // length, sequence number
	}
}

// readReply reads the header of the reply to h, from just after the message
// type. It returns OK if results follow in a known wrapping.
func (h *Header) readReply(c *cursor) Status {
	if denied := c.bool(); denied {
		return known(c, rpcMismatch+Status(c.upTo(uint32(authError-rpcMismatch))))
	}
	verifier := skipAuth(c)
	if refusal := c.upTo(uint32(systemErr - progUnavail + 1)); refusal != 0 {
		return progUnavail + Status(refusal-1)
	}
	if verifier == flavorGSS && h.Auth == AuthOther {
		return Unknown // The call's credential was cut, so the wrapping is unknown.
	}
	return known(c, OK)
}

// known returns s, unless the cursor failed before s was read.
func known(c *cursor, s Status) Status {
	if c.err != nil {
		return Unknown
	}
	return s
}
