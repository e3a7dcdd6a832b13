package schema

// A definition describes a rule that validator/v10 enforces.
type definition struct {
	words   string            // they follow "must be"; {} stands for the rule's parameter
	example string            // a text that passes
	max     int               // in characters; 0 if the rule does not bound the length
	closed  bool              // what passes cannot carry prose
	numbers bool              // it is for numbers too
	also    func(string) bool // where validator/v10 alone passes too much
}

// outsideRules ask the file system or the network about a caller's value.
var outsideRules = []string{
	"file", "filepath", "dir", "dirpath", "image", "mimetype", "uds_exists", "unix_addr",
	"ip_addr", "ip4_addr", "ip6_addr", "tcp_addr", "tcp4_addr", "tcp6_addr", "udp_addr", "udp4_addr", "udp6_addr",
}

// builtins are validator/v10's rules on one value that are neither shapes nor
// limits. A rule that a later version adds is unknown until it is listed here.
var builtins = map[string]definition{
	// Codes
	"iso4217":                    {words: "an ISO 4217 currency code", example: "EUR", max: 3, closed: true},
	"iso4217_numeric":            {words: "a numeric ISO 4217 currency code", numbers: true},
	"iso3166_1_alpha2":           {words: "a two-letter ISO 3166 country code", example: "DE", max: 2, closed: true},
	"iso3166_1_alpha3":           {words: "a three-letter ISO 3166 country code", example: "DEU", max: 3, closed: true},
	"iso3166_1_alpha_numeric":    {words: "a numeric ISO 3166 country code", example: "276", max: 3, closed: true, numbers: true},
	"iso3166_1_alpha2_eu":        {words: "the two-letter ISO 3166 code of an EU country", example: "DE", max: 2, closed: true},
	"iso3166_1_alpha3_eu":        {words: "the three-letter ISO 3166 code of an EU country", example: "DEU", max: 3, closed: true},
	"iso3166_1_alpha_numeric_eu": {words: "the numeric ISO 3166 code of an EU country", example: "276", max: 3, closed: true, numbers: true},
	"country_code":               {words: "an ISO 3166 country code", example: "DE", max: 3, closed: true, numbers: true},
	"eu_country_code":            {words: "the ISO 3166 code of an EU country", example: "DE", max: 3, closed: true, numbers: true},
	"iso3166_2":                  {words: "an ISO 3166-2 region code", example: "US-CA", max: 6, closed: true},
	"timezone":                   {words: "an IANA time zone", example: "Europe/Paris", max: 64, closed: true, also: matches(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)},
	"bcp47_language_tag":         {words: "a BCP 47 language tag", example: "pt-BR", max: 64},
	"bcp47_strict_language_tag":  {words: "a strict BCP 47 language tag", example: "pt-BR", max: 64},
	"postcode_iso3166_alpha2":    {words: "a postcode of the country {}", max: 16},
	"latitude":                   {words: "a latitude in degrees", example: "48.85", max: 32, closed: true, numbers: true},
	"longitude":                  {words: "a longitude in degrees", example: "2.35", max: 32, closed: true, numbers: true},

	// Numbers of things and people. Those of people are not closed, so the audit log leaves them out.
	"isbn":              {words: "an ISBN", example: "9780306406157", max: 17, closed: true},
	"isbn10":            {words: "an ISBN of 10 digits", example: "0306406152", max: 13, closed: true},
	"isbn13":            {words: "an ISBN of 13 digits", example: "9780306406157", max: 17, closed: true},
	"issn":              {words: "an ISSN", example: "0378-5955", max: 9, closed: true},
	"cve":               {words: "a CVE id", example: "CVE-2021-44228", max: 32},
	"bic":               {words: "a bank's BIC", example: "DEUTDEFF", max: 11},
	"bic_iso_9362_2014": {words: "a bank's BIC", example: "DEUTDEFF", max: 11},
	"credit_card":       {words: "a card number with a correct check digit", max: 32},
	"luhn_checksum":     {words: "digits that end in a Luhn check digit", example: "18", numbers: true},
	"ssn":               {words: "a US social security number", max: 11},
	"ein":               {words: "a US employer identification number", example: "12-3456789", max: 10},
	"eth_addr":          {words: "an Ethereum address", max: 42},
	"eth_addr_checksum": {words: "an Ethereum address with its checksum", max: 42},
	"btc_addr":          {words: "a Bitcoin address", max: 35},
	"btc_addr_bech32":   {words: "a Bech32 Bitcoin address", max: 90},

	// Ids and hashes
	"uuid3":         {words: "a version 3 UUID in lower case", max: 36, closed: true},
	"uuid5":         {words: "a version 5 UUID in lower case", max: 36, closed: true},
	"uuid7":         {words: "a version 7 UUID in lower case", max: 36, closed: true},
	"uuid_rfc4122":  {words: "a UUID in either case", max: 36, closed: true},
	"uuid3_rfc4122": {words: "a version 3 UUID", max: 36, closed: true},
	"uuid4_rfc4122": {words: "a version 4 UUID", max: 36, closed: true},
	"uuid5_rfc4122": {words: "a version 5 UUID", max: 36, closed: true},
	"ulid":          {words: "a ULID", example: "01ARZ3NDEKTSV4RRFFQ69G5FAV", max: 26},
	"mongodb":       {words: "a MongoDB object id", example: "507f1f77bcf86cd799439011", max: 24, closed: true},
	"spicedb":       {words: "a SpiceDB {}"},
	"md4":           {words: "an MD4 hash in lower-case hex", max: 32},
	"md5":           {words: "an MD5 hash in lower-case hex", max: 32},
	"sha256":        {words: "a SHA-256 hash in lower-case hex", max: 64},
	"sha384":        {words: "a SHA-384 hash in lower-case hex", max: 96},
	"sha512":        {words: "a SHA-512 hash in lower-case hex", max: 128},
	"ripemd128":     {words: "a RIPEMD-128 hash in lower-case hex", max: 32},
	"ripemd160":     {words: "a RIPEMD-160 hash in lower-case hex", max: 40},
	"tiger128":      {words: "a Tiger/128 hash in lower-case hex", max: 32},
	"tiger160":      {words: "a Tiger/160 hash in lower-case hex", max: 40},
	"tiger192":      {words: "a Tiger/192 hash in lower-case hex", max: 48},

	// Addresses, judged by their spelling alone
	"cidr":                      {words: "a network in CIDR notation", example: "192.0.2.0/24", max: 49, closed: true},
	"cidrv4":                    {words: "an IPv4 network in CIDR notation", example: "192.0.2.0/24", max: 18, closed: true},
	"cidrv6":                    {words: "an IPv6 network in CIDR notation", example: "2001:db8::/32", max: 49, closed: true},
	"mac":                       {words: "a MAC address", example: "00:00:5e:00:53:01", max: 59, closed: true},
	"port":                      {words: "a port from 1 to 65535", numbers: true},
	"fqdn":                      {words: "a full domain name", example: "www.example.com", max: 254},
	"hostname_port":             {words: "a host and a port", example: "example.com:443", max: 260},
	"hostname_label":            {words: "one label of a host name", example: "www", max: 63},
	"dns_rfc1035_label":         {words: "a DNS label in lower case that starts with a letter", example: "www", max: 63},
	"https_url":                 {words: "an https URL", example: "https://example.com/", max: 8192, also: matches(urlPattern)},
	"origin":                    {words: "a web origin", example: "https://example.com", max: 270},
	"uri":                       {words: "a URI", max: 8192},
	"urn_rfc2141":               {words: "a URN by RFC 2141", example: "urn:example:a", max: 8192},
	"urn_rfc8141":               {words: "a URN by RFC 8141", example: "urn:example:a", max: 8192},
	"mongodb_connection_string": {words: "a MongoDB connection string"},

	// Notations
	"datetime":     {words: "a date or time written like {}", max: 64},
	"duration":     {words: "a duration", example: "1h30m", max: 64, closed: true},
	"cron":         {words: "a cron expression", example: "30 9 * * 1"},
	"semver":       {words: "a semantic version", example: "1.2.3", max: 256},
	"boolean":      {words: "true or false in a string", example: "true", max: 5, closed: true},
	"hexcolor":     {words: "a colour in hex", example: "#ff8800", max: 9, closed: true},
	"rgb":          {words: "an RGB colour", example: "rgb(255,136,0)", max: 64},
	"rgba":         {words: "an RGBA colour", example: "rgba(255,136,0,0.5)", max: 64},
	"hsl":          {words: "an HSL colour", example: "hsl(32,100%,50%)", max: 64},
	"hsla":         {words: "an HSLA colour", example: "hsla(32,100%,50%,0.5)", max: 64},
	"cmyk":         {words: "a CMYK colour", example: "cmyk(0%,47%,100%,0%)", max: 64},
	"iscolor":      {words: "a colour in hex, RGB, HSL or CMYK", example: "#ff8800", max: 64},
	"json":         {words: "JSON in a string", example: "{}"},
	"jwt":          {words: "a JSON Web Token"},
	"base32":       {words: "base32 text"},
	"base64":       {words: "base64 text"},
	"base64url":    {words: "URL-safe base64 with padding"},
	"base64rawurl": {words: "URL-safe base64 without padding"},
	"datauri":      {words: "a data URI in base64"},
	"url_encoded":  {words: "percent-encoded text"},
	"html":         {words: "text with an HTML tag"},
	"html_encoded": {words: "text with an HTML entity"},

	// Characters
	"ascii":           {words: "ASCII only"},
	"multibyte":       {words: "text with a character outside ASCII"},
	"lowercase":       {words: "text in lower case"},
	"uppercase":       {words: "text in upper case"},
	"alphaspace":      {words: "ASCII letters and spaces only"},
	"alphanumspace":   {words: "ASCII letters, digits and spaces only"},
	"alphaunicode":    {words: "letters only"},
	"alphanumunicode": {words: "letters and digits only"},
	"containsany":     {words: "text with one of the characters {}"},
	"containsrune":    {words: "text with the character {}"},
	"excludes":        {words: "text without {}"},
	"excludesall":     {words: "text with none of the characters {}"},
	"excludesrune":    {words: "text without the character {}"},
	"startsnotwith":   {words: "text that does not start with {}"},
	"endsnotwith":     {words: "text that does not end with {}"},

	// Values
	"eq_ignore_case": {words: "{}, in any letter case", closed: true},
	"ne_ignore_case": {words: "other than {}, in any letter case"},
	"oneofci":        {words: "one of {}, in any letter case", closed: true},
	"noneof":         {words: "none of {}", numbers: true},
	"noneofci":       {words: "none of {}, in any letter case"},
	"isdefault":      {words: "empty or zero", numbers: true},
}
