# From the project's root: docker build -f deploy/Dockerfile -t ebb .
FROM maven:3-eclipse-temurin-17 AS build
COPY . /src
WORKDIR /src
RUN mvn -B -q -Dquick -pl modules/cli -am package && mkdir /opt/ebb && tar -xzf target/ebb-*.tar.gz -C /opt/ebb --strip-components=1

FROM eclipse-temurin:25-jre
COPY --from=build /opt/ebb /opt/ebb
ENV PATH=/opt/ebb/bin:$PATH XDG_CACHE_HOME=/var/cache
RUN useradd --system --uid 999 ebb && install -d -o ebb /data /etc/ebb /var/cache/ebb && touch /etc/ebb/ebb.conf
USER ebb
# The first run records the class archive that shortens every start.
RUN ebb --version
WORKDIR /data
VOLUME /data
EXPOSE 6379
# Mount your own file over /etc/ebb/ebb.conf. Until it sets a password, protected mode refuses clients from outside.
ENTRYPOINT ["ebb"]
CMD ["server", "/etc/ebb/ebb.conf", "--bind", "*", "--appendonly", "yes"]
