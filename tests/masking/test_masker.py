import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.masking import addresses, noise, patterns, secrets
from dvc_iso_lineage.masking.masker import Masker
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.imports import dataset_name

ID = "0f0f0f0f-1a1a-4b2b-8c3c-4d4d4d4d4d4d"
# These would be masked beside a password, which has a test of its own.
KNOWN_USERS = Mask(exempt=("gis", "sa"))


@pytest.mark.parametrize(
    "shown",
    [
        "PGPASSWORD=*** psql -h db",
        "fetch --token *** --out a",
        "fetch --api-key='***' a",
        'ogr2ogr a.gpkg "PG:host=db password=*** user=gis"',
        "ogr2ogr a.gpkg PG:\"host=db password='***'\"",
        "ogrinfo 'MSSQL:server=db;uid=gis;pwd=***;database=x'",
        "ogrinfo MYSQL:gis,password=***",
        "ogrinfo OCI:gis/***@db",
        "gdalinfo --config AWS_SECRET_ACCESS_KEY *** /vsis3/b/a.tif",
        "gdalinfo --config GDAL_HTTP_USERPWD *** a",
        "https://***@example.org/a.git",
        "https://example.org/a?x=1&sig=***&y=2",
        "https://example.org/a?X-Amz-Credential=***&X-Amz-Signature=***",
        "https://example.org/wms?key=***",
        "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=***;Suffix=b",
        "curl -H 'Authorization: Bearer ***' a",
        'curl -H "X-Api-Key:***" a',
        "curl -s -u gis:*** a",
        """curl -d '{"user": "gis", "password": "***"}' a""",
        r'curl -d "{\"client_secret\": \"***\"}" a',
        "sqlcmd -S db -U sa -P *** && unzip -P *** a.zip && 7z x -p*** a.7z",
        "lftp -u gis,*** host; smbclient //host/share -U gis%***; curl -b 'session=***' a",
        "load --dsn root:***@tcp(db)/gis --wandb-key *** https://example.org/a?MAP_KEY=***",
        "notify https://example.org/api/webhooks/***",
        "mysql -u gis -p*** db",
        "curl -H 'Authorization: SSWS ***' -H 'Cookie: ***' a",
        "getscenes -u gis -p *** --tile 31UFU",
        "ssh node 'cd /srv && sh -c \"fetch --kennwort ***\"'",
        "echo *** | crane auth login r.example.org --password-stdin",
        "psql -c \"ALTER ROLE gis PASSWORD '***'\"",
        "python -c \"env['MAPS_TOKEN'] = '***'; get(a, auth=('gis', '***'))\"",
        "<Auth><Password>***</Password></Auth>",
        "run --dsn ${PG_PASSWORD:-***} /vsicurl?url=a%3Fv%3D1%26token%3D***%26b%3D2",
        "rsync -a ***@files.example.org:dem/ .; ssh ***@cluster ls; get ftp://***:$PW@example.org/",
        "fetch --contact ***@example.ac.uk mailto:***@example.org",
        "psql -h ***.local; get http://***.lan/a ***.corp:5432 \\\\***.intranet\\share",
        "sshpass -p *** scp a b",
        "ls /scratch/users/***/a; get https://***.corp.example.org/a; ssh -l *** a",
        "train db.password=*** epochs=3",
        "aws configure set aws_secret_access_key ***",
        "python /home/***/run.py --in=/Users/***/a /mnt/c/Users/***/b ../../home/***/c",
        r"python C:\Users\***\run.py C:/Users/***/a file:///home/***/b ssh://host/home/***/c",
    ],
)
def test_secrets_are_masked_and_the_rest_stays(shown):
    assert Masker(KNOWN_USERS).text(shown.replace("***", "Zq7xK2")) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgresql://gis:p@ss/w0rd@db/x", "postgresql://***@db/x"),
        ("ftp://me@example.org:pw@host/a", "ftp://***@host/a"),
        *(
            (f"https://{host}/ogc/wms/{ID}?LAYERS=A", f"https://{host}/ogc/wms/{shown}?LAYERS=A")
            for host, shown in [
                ("services-uswest2.sentinel-hub.com", "***"),
                ("sh.dataspace.copernicus.eu", "***"),
                ("maps.example.org", ID),
            ]
        ),
        ("x --password 'two words' y", "x --password '***' y"),
        ("x --password '$ECRET' y", "x --password '***' y"),
        (r"C:\Users\Two Words\a", r"C:\Users\***\a"),
        ("use ghp_" + "a1" * 18, "use ***"),
        ("use AKIA" + "A1" * 8, "use ***"),
        ("a?Signature=abc&key=otter1978&key=T31UFU", "a?Signature=***&key=***&key=T31UFU"),
        ("get --login gis Otter1978 dbpw=otter", "get --login *** *** dbpw=***"),
        ("mlcli login " + "9f3e" * 8, "mlcli login ***"),
        ("curl -u " + "9f3e" * 8 + ": a", "curl -u ***: a"),
        ("get http://192.168.4.7:9000/a [fd12::1] 8.8.8.8", "get http://***:9000/a [***] 8.8.8.8"),
    ],
)
def test_awkward_secrets(text, shown):
    assert Masker(Mask()).text(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "train --max-tokens 512 --tokenizer bert --pad-token '[PAD]' --sort-key name",
        "psql --no-password db --password-file pw.txt",
        'fetch --token "$TOKEN" --password ${PASSWORD} --secret $(cat s)',
        "select --pass ASCENDING --low-pass 3 --author me",
        "docker run -u 1000:1000 -p 80:80 image@sha256:abc; mkdir -p out",
        "ssh://git@example.org:22/a.git https://example.org:8080/a@b abfss://box@account/a",
        "data/home/prices.csv https://example.org/home/index.html",
        "docker run -v $PWD:/work -v ${PWD}:/more image; python login.py -p 8080",
        "join --key visit_date --group-key B04 --s3-key raw/2024/a.tif --pass 2 --auth oauth",
        "read /data/home/prices.csv; psql --password -h db; wget a.zip -P data",
        "The password is kept in a vault.",
        "tile --key T33UUP --pass DESC --auth ESRI:54009 --cache-key 9f8e7d6c5b --token word",
        "train --mask-token '<mask>' --token-budget 2000000 --credentials keys/robot.json",
        "cp .env.local config.local scene.lan a@2x.png; python -m maps.internal; ssh git@a.example",
        "pip install cudnn==10.2.0.5 --version 10.1.0.3; curl localhost:80 127.0.0.1",
        "run --module maps.internal",
        "get ftp://anonymous@example.org/a --contact helpdesk@example.org",
    ],
)
def test_innocent_text_stays(text):
    assert Masker(Mask()).text(text) == text


def test_parameters_are_masked_by_name_at_any_depth():
    values = {
        "db": {"user": "gis", "password": 123456, "use_token": True},
        "secrets": {"maps": "abc", "region": "eu"},
        "api": {"key": "abc"},
        "args": ["--token", "abc1234", "--size", 3],
        "key": "id",
        "more": {"map_key": "9f8e7d6c5b", "api_token": 99887766, "fill_pass": "linear"},
    }
    assert Masker(Mask()).parameter("token", {"model": "bert"}) == {"model": "bert"}
    assert Masker(Mask()).parameter("", values) == {
        "db": {"user": "***", "password": "***", "use_token": True},
        "secrets": {"maps": "***", "region": "eu"},
        "api": {"key": "***"},
        "args": ["--token", "***", "--size", 3],
        "key": "id",
        "more": {"map_key": "***", "api_token": "***", "fill_pass": "linear"},
    }


def test_what_is_mixed_into_a_hash_is_masked_but_not_a_crop_or_noise():
    mask = Masker(Mask())
    for key, value in [("pepper", "sunflower"), ("id_pepper", "Otter1978"), ("salt", "Otter1978")]:
        assert mask.parameter(key, value) == "***"
        assert mask.text(f"run --{key} {value}") == f"run --{key} ***"
    others = {"pepper": "bell", "salt": "salinity", "noise": {"pepper": 0.000125}}
    others |= {"pepper_yield": 120000, "salt_model": "Teos2010"}
    assert mask.parameter("", others) == others


def test_the_config_adds_patterns_and_exempts_false_alarms():
    mask = Masker(Mask(patterns=(r"site-\d+", r"pin (\d+)"), exempt=("page_token", "public")))
    assert mask.text("site-12 pin 34 page_token=Zq7xK2 password=public password=b") == (
        "*** pin *** page_token=Zq7xK2 password=public password=***"
    )


def test_two_sources_that_differ_in_a_secret_stay_two(folder):
    deps = ", ".join(f"{{path: 'https://example.org/a?token=Zq7xK{n}'}}" for n in (1, 2))
    folder.write({"dvc.lock": f"s: {{cmd: x, deps: [{deps}]}}"})
    assert len(folder.xml().findall("{*}source")) == 2


def test_a_secret_variable_is_masked_everywhere_even_after_it_is_changed(empty):
    stage = "{cmd: 'dvc-iso-lineage run -- echo ${db.password} > out', outs: [out]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n", "params.yaml": "db: {password: Zq7xK2}"})
    empty.tool("init")
    empty.dvc("repro")
    empty.commit()
    empty.write({"params.yaml": "db: {password: Zq7xK3}"})
    shown = [
        empty.tool("emit", "-o", "-"),
        empty.tool("check", status=1),
        empty.tool("trace", "out"),
    ]
    empty.dvc("repro")
    shown += [empty.tool("diff", "--format", form) for form in ("text", "json", "markdown")]
    text = "".join(done.stdout + done.stderr for done in shown) + str(empty.receipts())
    assert "Zq7xK" not in text
    assert "db.password  *** -> ***" in text


def test_a_parameters_key_tells_what_its_value_is():
    values = {
        "env": [{"name": "FTP_PASS", "value": "otter"}, {"name": "BAND", "value": "B8A"}],
        "db": {"host": "gis.local", "file": "gis.local", "version": "10.2.0.1", "at": "10.2.0.1"},
        "store": {"key": "0a1b2c3d-1111-4222-8333-444455556666"},
        "dataset": {"key": "0a1b2c3d-1111-4222-8333-444455556666"},
    }
    assert Masker(Mask()).parameter("", values) == values | {
        "env": [{"name": "FTP_PASS", "value": "***"}, values["env"][1]],
        "db": values["db"] | {"host": "***.local", "at": "***"},
        "store": {"key": "***"},
    }


def test_an_address_is_exempted_as_a_whole_or_by_its_kind():
    text = "a.b@example.org c.d@example.org http://gis.internal/"
    assert Masker(Mask(exempt=("a.b@example.org", "private host"))).text(text) == (
        "a.b@example.org ***@example.org http://gis.internal/"
    )


def test_contacts_and_stage_names_are_no_private_addresses(empty):
    stages = "stages:\n  get: {foreach: [example.org], do: {cmd: echo a.b@example.org}}\n"
    config = "processor: {organisation: Survey, email: a.b@example.org}\n"
    empty.write({"dvc.yaml": stages, "metadata/lineage.yaml": config}).dvc("repro")
    xml = empty.xml()
    assert xml.findtext(".//{*}electronicMailAddress/*") == "a.b@example.org"
    assert xml.findtext(".//{*}description/*").startswith("[1] get@example.org: echo ***@example")


def test_a_new_receipt_names_what_it_masked(wired):
    wired.add_stage("get: {cmd: echo --api-key Zq7xK2, params: [db]}")
    wired.write({"params.yaml": "factor: 2\ndb: {pw: Zq7xK3, port: 1}\n"})
    said = wired.dvc("repro").stderr
    assert re.findall("The value of `(.*?)`", said) == ["--api-key", "db.pw"]
    assert "Zq7xK" not in said
    wired.write({"metadata/lineage.yaml": "mask: {exempt: [--api-key, db.pw]}\n"})
    assert "***" not in wired.dvc("repro", "-f").stderr + wired.read("metadata/lineage.xml")


PIECES = """curl mysql sshpass unzip redis-cli openssl ssh login echo -p -P -a -k -u -t -b
    --password-stdin | Zq7xK2Vb9mQx4Lp3 gis:Zq7xK2 a=Zq7xK2
    gis@node gis@a.org 10.0.0.1 a1.b.lan x.corp Пароль pw
    ПАРОЛЬ=Zq7xK2 --clé --usuario --host -h db07 Otter1978 Otter1978! Xk9#mP2$vL7q a.org
    ~gis/ printf""".split()


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join))
def test_the_quick_check_never_skips_what_a_closer_look_finds(text):
    assert secrets.may_hold_one(text) or not [
        *secrets.find(text),
        *addresses.find(text),
        *noise.find(text),
    ]


TOKEN = "Zq7xK2Vb9mQx4Lp3"


@pytest.mark.parametrize(
    "shown",
    [
        "./upload.sh *** results",
        "upload --name first ***",
        "upload --planet=*** -z*** -H 'X-Thing: ***'",
        "upload --token-file *** --no-verify-token ***",
        "python -c \"order('***', 3)\"",
        "https://example.org/v1/***/tiles?k=***",
    ],
)
def test_a_random_word_is_masked_wherever_it_stands(shown):
    assert Masker(Mask()).text(shown.replace("***", TOKEN)) == shown


@pytest.mark.parametrize(
    "word",
    [
        "k3j9x0qv7w2zr5m8h1pd6tn4",
        "Zq7xK2Vb9/mQx4Lp3+Wn8Rt==",
        "Xk9#mP2$vL7q",
        "9f3e" * 8,
        "Otter78!",
    ],
)
def test_random_words_of_other_shapes(word):
    assert Masker(Mask()).text(f"upload {word} a.tif") == "upload *** a.tif"


@pytest.mark.parametrize(
    "text",
    [
        f"get --run-id {TOKEN} --checksum={TOKEN} data/{TOKEN}/a {TOKEN}.tif",
        f"https://example.org/file/d/{TOKEN}/view?versionId={TOKEN} 10.5061/{TOKEN}",
        f"get 1{TOKEN * 2} {'9f3e' * 10} {'9f3e' * 16}",
        f"echo '{'9f3e' * 8}  a.zip' | md5sum -c",
        "train EfficientNetV2B0 XLMRoBERTaLarge powerAvgAtMinLCOE LC80420342013156LGN00",
        "python -u train.py ResNet50; psql -U gis -p 5432 -d Forest2020; ls /home/jovyan/a",
    ],
)
def test_a_word_that_something_accounts_for_stays(text):
    assert Masker(Mask()).text(text) == text


def test_the_project_accounts_for_its_paths_and_identifiers(folder):
    path, id, secret = (TOKEN + end for end in "abc")
    stage = f"cmd: get {path} {id} {secret}, outs: [{{path: out/{path}.tif}}]"
    folder.write({"dvc.lock": f"s: {{{stage}, params: {{params.yaml: {{sheet_id: {id}}}}}}}"})
    assert f"get {path} {id} ***" in "".join(folder.xml().itertext())


@pytest.mark.parametrize(
    "shown",
    [
        "ПАРОЛЬ=*** CONTRASEÑA=*** LÖSENORD=*** load",
        "load --clé-api *** --clave-de-acceso *** --parola-d-ordine *** --codice-accesso ***",
        "API_SCHLÜSSEL=*** load --toegangscode *** --with-password ***",
        "load -U gis -P *** -t a",
        "load db.example.org gis ***; ./download.sh gis ***; load -p ***",
        "sed s/PASSWORD/***/ a; echo *** > password.txt; load gis/***@orcl",
        "load ***@example.org ***",
        "load --utente gis ***; load --user gis:***",
        "echo *** | kinit gis; echo 'db:5432:forest:gis:***' > .pgpass",
    ],
)
def test_a_password_is_known_by_its_name_in_any_case_or_by_its_user(shown):
    typed = shown.replace("***@example", "a.b@example").replace("***", "Otter1978")
    assert Masker(KNOWN_USERS)((Entry(typed),)) == (Entry(shown),)


def test_a_pattern_that_backtracks_without_end_is_refused_without_the_text(monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    with pytest.raises(LineageError, match=r"Pattern 2 of `mask\.patterns`") as refusal:
        Masker(Mask(patterns=("b", r"(a|aa)+$"))).text("a" * 80 + "!")
    assert "aaa" not in str(refusal.value)


def test_a_pattern_that_would_fill_the_memory_is_not_compiled():
    assert patterns.fault("((a{9999}){9999}){9999}") == "repeats too much"
    assert patterns.fault(r"(?<=-p )(\w{32}-){3}[a-f]{64}\d{12}") is None


def test_an_ordinary_lineage_is_not_walked(wired):
    """A hint that matched one of our own field names would make masking ten times as slow."""
    lineage = api.load(folder=wired.root)
    masked = Masker(Mask())(lineage)
    assert [*map(id, masked.steps + masked.sources)] == [*map(id, lineage.steps + lineage.sources)]


def test_a_password_that_is_a_plain_word_is_not_masked_inside_others():
    assert Masker(Mask(), ["postgres"]).text("postgresql postgres") == "postgresql ***"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("get --user anna --password Otter1978", "get --user *** --password ***"),
        ("Server=a;Uid=anna;Pwd=Otter1978;", "Server=a;Uid=***;Pwd=***;"),
        ("get --usuario anna --password Otter1978", "get --usuario *** --password ***"),
        ("sqlplus anna/Otter1978@db @a.sql", "sqlplus ***/***@db @a.sql"),
        (
            "https://a.example.org/{z}?apikey={api_key}",
            "https://a.example.org/{z}?apikey={api_key}",
        ),
        ("python -u run.py -p sentinel2", "python -u run.py -p sentinel2"),
        ("sign --hmac-key Otter1978", "sign --hmac-key ***"),
        ("get --user anna --ask-password", "get --user anna --ask-password"),
        ("python -u get.py --password Otter1978", "python -u get.py --password ***"),
        ("nb -p db_password otter_gate -p year 2020", "nb -p db_password *** -p year 2020"),
        ("put https://a.example.org anna Blue-Otter-78", "put https://a.example.org *** ***"),
        ("amqp://:Zq7xK2Vb9mQx4Lp3@mq.example.org:5672/0", "amqp://***@mq.example.org:5672/0"),
    ],
)
def test_both_halves_of_a_login_are_masked_and_nothing_around_them(text, masked):
    assert Masker(Mask()).text(text) == masked


def test_a_user_among_parameters_is_masked_only_beside_a_secret():
    given = {"db": {"utente": "anna", "password": "otter", "port": 1}, "plot": {"user": "anna"}}
    hidden = {"db": {"utente": "***", "password": "***", "port": 1}}
    assert Masker(Mask()).parameter("", given) == given | hidden


@pytest.mark.parametrize(
    ("namespace", "name", "masked"),
    [
        ("file", "/home/alice/x.csv", "file:///home/***/x.csv"),
        ("file://box", "/home/alice/x.csv", "file://box/home/***/x.csv"),
        ("hdfs://box:8020", "/user/alice/x", "hdfs://box:8020/user/***/x"),
        ("hdfs://box:8020", "/user/hive/x", "hdfs://box:8020/user/hive/x"),
    ],
)
def test_a_home_folder_in_a_datasets_name_is_masked(namespace, name, masked):
    text = Masker(Mask()).text(dataset_name(namespace, name))
    assert text.partition("//")[2].partition("/")[2] == masked.partition("//")[2].partition("/")[2]


def test_a_secret_that_is_not_utf_8_is_masked():
    assert Masker(Mask(), ["Zq7x\udce9K2"]).text("get /Zq7x%E9K2/a") == "get /***/a"
