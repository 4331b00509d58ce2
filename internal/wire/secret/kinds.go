package secret

import (
	"slices"
	"sync"
)

// Kind describes one value of Match.Kind.
type Kind struct {
	ID    string // "aws-access-key"
	Class Class
	Name  string // "an AWS access key"
}

// Kinds lists every kind that Find reports, credentials first. Do not change the list.
var Kinds = sync.OnceValue(func() []Kind {
	kinds := []Kind{otherKinds[privateKey]}
	for _, f := range formats() {
		kinds = append(kinds, f.Kind)
	}
	return slices.Compact(append(kinds, otherKinds[awsSecretKey:]...)) // a kind may have several formats
})

// kindID numbers the kinds from the most specific to the least.
type kindID uint8

const (
	privateKey kindID = iota
	firstFormat
)

const (
	awsSecretKey = firstFormat + mostFormats + iota
	telegramToken
	urlPassword
	basicAuth
	bearerToken
	assignedPassword
	assignedSecret
	iban
	paymentCard
	usSSN
	brazilCPF
	emailAddress
	phoneNumber
)

var otherKinds = [...]Kind{
	privateKey:       {"private-key", Credential, "a private key"},
	awsSecretKey:     {"aws-secret-key", Credential, "an AWS secret key"},
	telegramToken:    {"telegram-bot-token", Credential, "a Telegram bot token"},
	urlPassword:      {"url-password", Credential, "a password in a URL"},
	basicAuth:        {"basic-auth", Credential, "a user name and password in a header"},
	bearerToken:      {"bearer-token", Credential, "a bearer token"},
	assignedPassword: {"password", Credential, "a password"},
	assignedSecret:   {"generic-secret", Credential, "a secret key or token"},
	iban:             {"iban", Personal, "a bank account number (IBAN)"},
	paymentCard:      {"payment-card", Personal, "a payment card number"},
	usSSN:            {"us-ssn", Personal, "a US Social Security number"},
	brazilCPF:        {"br-cpf", Personal, "a Brazilian CPF number"},
	emailAddress:     {"email", Personal, "an email address"},
	phoneNumber:      {"phone", Personal, "a phone number"},
}

func (k kindID) describe() Kind {
	if k >= firstFormat && k < awsSecretKey {
		return formats()[k-firstFormat].Kind
	}
	return otherKinds[k]
}
