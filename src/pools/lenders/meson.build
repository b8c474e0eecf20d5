sources += files(
  'blocking-queue.c',
  'c3p0.c',
  'commons-pool.c',
  'consumers.c',
  'disruptor.c',
  'hikari.c',
  'holders.c',
  'http-client.c',
  'queues.c',
  'resources.c',
  'takers.c',
  'tomcat-jdbc.c',
)
