#!/usr/bin/env perl
# Numbered UDP probes for check.sh. Both ends must share a clock, as network namespaces do.
#
#   probe.pl send ADDRESS PORT FROM_PORT COUNT BATCH PAUSE_MS
#   probe.pl receive ADDRESS PORT COUNT     prints "ready", then one line of figures on SIGTERM
#
# It uses only perl-base, which every Debian and Ubuntu system has.
use strict;
use warnings;
use Socket qw(:addrinfo SOCK_DGRAM SOL_SOCKET SO_REUSEADDR);

use constant { SIOCGSTAMP => 0x8906, SO_RCVBUFFORCE => 33, LIFETIME_S => 600 };

sub address {
    my ($error, $found) = getaddrinfo(@_, { flags => AI_NUMERICHOST, socktype => SOCK_DGRAM });
    die "probe.pl: @_: $error\n" if $error;
    return $found;
}

sub bound_socket {
    my $local = address(@_);
    socket(my $socket, $local->{family}, SOCK_DGRAM, 0) or die "probe.pl: socket: $!\n";
    setsockopt($socket, SOL_SOCKET, SO_REUSEADDR, 1) if $_[1];    # a sender may use a receiver's port
    bind($socket, $local->{addr}) or die "probe.pl: bind @_: $!\n";
    arrival_ms($socket);    # the first call turns timestamps on
    return $socket;
}

# When the kernel got the packet last read, however late this process ran.
sub arrival_ms {
    my $timeval = pack 'l!2', 0, 0;
    ioctl($_[0], SIOCGSTAMP, $timeval) or return;
    my ($seconds, $microseconds) = unpack 'l!2', $timeval;
    return $seconds * 1000 + $microseconds / 1000;
}

# perl-base has no clock finer than a second, but a packet to oneself is stamped with one.
sub now_ms {
    my ($clock) = @_;
    send($clock, 'x', 0, getsockname $clock) or die "probe.pl: loopback: $!\n";
    recv($clock, my $echo, 1, 0);
    return arrival_ms($clock);
}

sub send_probes {
    my ($host, $port, $from_port, $count, $batch, $pause_ms) = @_;
    my $to     = address($host, $port)->{addr};
    my $socket = bound_socket($host =~ /:/ ? '::' : '0.0.0.0', $from_port);
    my $clock  = bound_socket('127.0.0.1', 0);
    for my $number (1 .. $count) {
        send($socket, pack('Nd', $number, now_ms($clock)), 0, $to) or die "probe.pl: send: $!\n";
        select(undef, undef, undef, $pause_ms / 1000) if $number % $batch == 0;
    }
}

sub receive_probes {
    my ($host, $port, $count) = @_;
    my $socket = bound_socket($host, $port);
    # A full socket would pass for loss on the link.
    setsockopt($socket, SOL_SOCKET, SO_RCVBUFFORCE, 64 << 20);
    my ($stop, $highest, $duplicated, $reordered, @seen, @delays) = (0, 0, 0, 0);
    local $SIG{TERM} = sub { $stop = 1 };
    local $| = 1;
    print "ready\n";

    vec(my $watched = '', fileno $socket, 1) = 1;
    while (1) {
        if (select(my $readable = $watched, undef, undef, 0.1) < 1) {
            last if $stop && select($readable = $watched, undef, undef, 0) < 1;
            next;
        }
        defined recv($socket, my $packet, 64, 0) or next;
        my ($number, $sent_ms) = unpack 'Nd', $packet;
        if ($seen[$number]++) { $duplicated++; next }
        push @delays, arrival_ms($socket) - $sent_ms;
        if ($number < $highest) { $reordered++ } else { $highest = $number }
    }
    die "probe.pl: none of $count probes arrived\n" unless @delays;

    my $lost   = $count - @delays;
    my $bursts = grep { !$seen[$_] && ($_ == 1 || $seen[ $_ - 1 ]) } 1 .. $count;
    @delays = sort { $a <=> $b } @delays;
    # Delay at 5, 50 and 95%; loss %; mean burst; reordered %; duplicated %.
    printf "%.1f %.1f %.1f %.2f %.2f %.2f %.2f\n", (map { $delays[ $_ * $#delays ] } 0.05, 0.5, 0.95),
      100 * $lost / $count, $bursts ? $lost / $bursts : 0, 100 * $reordered / @delays, 100 * $duplicated / @delays;
}

alarm LIFETIME_S;
my $mode = shift // '';
if    ($mode eq 'send'    && @ARGV == 6) { send_probes(@ARGV) }
elsif ($mode eq 'receive' && @ARGV == 3) { receive_probes(@ARGV) }
else                                     { die "probe.pl: wrong arguments; see the top of this file\n" }
