package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/quic-go/quic-go"
)

var quicConfig = &quic.Config{
	EnableDatagrams: true, MaxIdleTimeout: 10 * time.Second, InitialPacketSize: 1200,
	MaxIncomingStreams: -1, MaxIncomingUniStreams: -1,
}

// host waits for the one guest who knows a new secret.
func host(ctx context.Context, addr string, out io.Writer) (*quic.Conn, error) {
	secret := rand.Text()
	config, err := sharedIdentity(secret)
	if err != nil {
		return nil, err
	}
	listener, err := quic.ListenAddr(addr, config, quicConfig)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	fmt.Fprintf(out, "waiting; start the other player with: -join %s -secret %s\n", listener.Addr(), secret)
	return listener.Accept(ctx)
}

func join(ctx context.Context, addr, secret string) (*quic.Conn, error) {
	config, err := sharedIdentity(secret)
	if err != nil {
		return nil, err
	}
	conn, err := quic.DialAddr(ctx, addr, config, quicConfig)
	if err != nil {
		return nil, fmt.Errorf("joining %s: %w", addr, err)
	}
	return conn, nil
}

// sharedIdentity derives a key from the secret. Each side accepts only a peer that has the same key.
func sharedIdentity(secret string) (*tls.Config, error) {
	seed := sha256.Sum256([]byte(secret))
	key := ed25519.NewKeyFromSeed(seed[:])
	public := key.Public().(ed25519.PublicKey)
	cert, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	return &tls.Config{
		NextProtos:   []string{"hindsight-pong"},
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}},
		ClientAuth:   tls.RequireAnyClientCert,
		// The check of the key takes the place of the chain and the name.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !public.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the secret is not the one that the host printed")
			}
			return nil
		},
	}, err
}

// inbox reads datagrams until the connection ends, and then closes the channel.
func inbox(conn *quic.Conn) <-chan []byte {
	packets := make(chan []byte, 64)
	go func() {
		defer close(packets)
		for {
			packet, err := conn.ReceiveDatagram(conn.Context())
			if err != nil {
				return
			}
			select {
			case packets <- packet:
			default: // the next one repeats all that matters
			}
		}
	}()
	return packets
}

// outbox sends from a goroutine of its own, since SendDatagram blocks while the link is stalled.
func outbox(conn *quic.Conn) chan<- []byte {
	packets := make(chan []byte, 1)
	go func() {
		for packet := range packets {
			_ = conn.SendDatagram(packet) // a failure ends the connection, which closes the inbox
		}
	}()
	return packets
}
