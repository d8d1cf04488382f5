package spritewise.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import py4j.CallbackClient;
import py4j.GatewayServer;

/** Serves a {@link Mailbox} over Py4J: on loopback, on a free port, behind a token of its own. */
public final class Server {
    private Server() {
    }

    /** Starts serving, on threads that never keep the JVM alive. Returns the port and the token. */
    public static String start(Mailbox mailbox) throws IOException, InterruptedException {
        byte[] secret = new byte[24];
        new SecureRandom().nextBytes(secret);
        String token = Base64.getUrlEncoder().encodeToString(secret);
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        // Java never calls Python, but Py4J wants a client. A connection time of 0 spares its cleaning thread.
        CallbackClient unused = new CallbackClient(
                0, loopback, token, 0, TimeUnit.SECONDS, SocketFactory.getDefault(), false, 0);
        GatewayServer server = new GatewayServer.GatewayServerBuilder(mailbox)
                .javaAddress(loopback).javaPort(0).authToken(token)
                .callbackClient(unused).serverSocketFactory(new PromptSockets()).build();
        // Py4J's threads inherit the daemon flag of the thread that starts it.
        FutureTask<Void> starting = new FutureTask<>(server::start, null);
        daemon("spritewise-server", starting);
        try {
            starting.get();
        } catch (ExecutionException failed) {
            throw new IOException("cannot listen on loopback", failed.getCause());
        }
        return server.getListeningPort() + " " + token;
    }

    /** Serves the Python process that started this JVM, and halts when that closes our input or dies. */
    public static void serveParent(Mailbox mailbox) throws IOException, InterruptedException {
        System.out.println("spritewise-listening " + start(mailbox));
        System.out.flush();
        try {
            while (System.in.read() >= 0) {
                continue;
            }
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    static void daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Py4J leaves Nagle's algorithm on, which holds any frame over 8 kB back for about 40 ms. */
    private static final class PromptSockets extends ServerSocketFactory {
        @Override
        public ServerSocket createServerSocket() throws IOException {
            return new ServerSocket() {
                @Override
                public Socket accept() throws IOException {
                    Socket socket = super.accept();
                    socket.setTcpNoDelay(true);
                    return socket;
                }
            };
        }

        @Override
        public ServerSocket createServerSocket(int port) throws IOException {
            return createServerSocket(port, 0);
        }

        @Override
        public ServerSocket createServerSocket(int port, int backlog) throws IOException {
            return createServerSocket(port, backlog, InetAddress.getLoopbackAddress());
        }

        @Override
        public ServerSocket createServerSocket(int port, int backlog, InetAddress address) throws IOException {
            ServerSocket socket = createServerSocket();
            socket.bind(new InetSocketAddress(address, port), backlog);
            return socket;
        }
    }
}
